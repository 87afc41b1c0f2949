"""Prints the installed shardkit's public names as JSON: `python describe_api.py > api.json`."""

import argparse
import dataclasses
import enum
import inspect
import json
import os
import re
import sys

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

import shardkit
from shardkit import extend
from shardkit.cli.main import _parser
from shardkit.psr import Record
from shardkit.systems import fracture


def _signature(function):
    """Each parameter as `name`, its kind, and its default if it has one."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return None
    return [
        " ".join(
            [
                own.name,
                own.kind.name.lower(),
                *[_shown(own.default)] * (own.default is not own.empty),
            ]
        )
        for own in parameters
    ]


def _shown(value):
    return re.sub(r" at 0x\w+", "", repr(value))


def _members(cls):
    """Of our own classes among its bases, with the attributes that their constructors set."""
    members = {}
    for base in reversed(cls.__mro__):
        if base.__module__.startswith("shardkit"):
            init = vars(base).get("__init__")
            is_written = inspect.isfunction(init) and not init.__code__.co_filename.startswith("<")
            assigned = (
                re.findall(r"self\.(\w+)(?=[,:]| =)", inspect.getsource(init)) if is_written else []
            )
            members |= dict.fromkeys([*assigned, *inspect.get_annotations(base)])
            for name in vars(base):
                own = inspect.getattr_static(cls, name, None)
                is_method = inspect.isfunction(own) or isinstance(own, classmethod | staticmethod)
                members[name] = _signature(getattr(cls, name)) if is_method else None
    return {name: own for name, own in sorted(members.items()) if not name.startswith("_")}


def _exported(module):
    without_underscore = [name for name in vars(module) if not name.startswith("_")]
    return getattr(module, "__all__", without_underscore)


def _names(module):
    found = {}
    for name in _exported(module):
        own, path = getattr(module, name), f"{module.__name__}.{name}"
        is_ours = getattr(own, "__module__", "").startswith("shardkit")
        is_made = inspect.isclass(own) and not issubclass(own, enum.Enum)
        found[path] = _signature(own) if is_ours and (is_made or inspect.isfunction(own)) else None
        if is_ours and inspect.isclass(own):
            found |= {f"{path}.{member}": each for member, each in _members(own).items()}
            found |= {
                f"{path} is a {base.__name__}": None
                for base in own.__mro__[1:-1]
                if _is_public(base)
            }
    return found


def _is_public(base):
    exported = base.__name__ in (*shardkit.__all__, *fracture.__all__)
    return exported or base.__module__ == "builtins"


def _flags():
    (commands,) = (own for own in _parser()._actions if isinstance(own, argparse._SubParsersAction))
    return {
        f"{name} {flag}": {
            "nargs": action.nargs,
            "required": action.required,
            "default": _shown(action.default),
        }
        for name, command in commands.choices.items()
        for action in command._actions
        for flag in action.option_strings or [action.metavar]
    }


_RELEASED_KINDS = {
    "Corners": "Fixed",
    "AnchorKind": "Anchor",
    "NameOrNumber": "Numbered",
    "Group": "Integer",
}
"""Each of these private classes reads all that the released one did."""


def _kind(kind, path, found):
    """What it accepts. Records' fields go into `found`."""
    if isinstance(kind, Record):
        _fields(kind, path, found)
        return {"kind": "Record"}
    name = type(kind).__name__.strip("_")
    described = {"kind": _RELEASED_KINDS.get(name, name)}
    for name, own in vars(kind).items():
        if name in ("min", "max", "above") and own is not None:
            described[name] = repr(own)
        elif name == "options":
            described[name] = list(own)
        elif name in ("inner", "item"):
            described[name] = _kind(own, path, found)
        elif name == "items":
            described |= {f"item {at}": _kind(each, path, found) for at, each in enumerate(own)}
    return described


def _fields(record, path, found):
    for name, field in (record.fields | record.derived).items():
        default = "required" if field.default is dataclasses.MISSING else field.default
        about = {"role": str(field.declaration.role), "default": default}
        found[f"{path}.{name}"] = about | _kind(field.kind, f"{path}.{name}", found)
    for name, (_, declared) in record.repositories.items():
        found[f"{path}.{name}"] = {"role": str(declared.role), "default": declared.repository}


def _scene_keys():
    found = {}
    with shardkit.Engine() as engine:
        for category, registry in engine.registered().items():
            for entry in registry:
                found[f"{category} {entry.name}"] = {}
                _fields(entry.record, f"{category} {entry.name}", found)
        schema = engine.scene_schema()
        entity = schema["definitions"]["entity"]["properties"]
        engine.define_from(engine._core.catalog.libraries["stock"])
        listed = {
            "section": schema["properties"],
            "entity": entity,
            "repeat": entity["repeat"]["properties"],
            "include": schema["properties"]["include"]["anyOf"][0]["examples"],
            "store": engine._core.catalog.stores,
            **{f"stock {name}": own for name, own in engine.snapshot().data["definitions"].items()},
        }
    return found | {f"{what} {key}": {} for what, keys in listed.items() for key in keys}


def describe_api():
    names = _names(shardkit) | _names(extend) | _names(fracture)
    return json.loads(
        json.dumps({"names": names, "flags": _flags(), "scene keys": _scene_keys()}, default=list)
    )


if __name__ == "__main__":
    tables = (
        f'"{title}": {{\n'
        + ",\n".join(f"{json.dumps(k)}: {json.dumps(v)}" for k, v in rows.items())
        + "\n}"
        for title, rows in describe_api().items()
    )
    sys.stdout.write("{\n" + ",\n".join(tables) + "\n}\n")
