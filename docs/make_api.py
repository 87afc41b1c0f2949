"""Writes the API page from the docstrings: `python docs/make_api.py > docs/api.md`."""

import ast
import dataclasses
import enum
import functools
import importlib
import inspect
import os
import re
import sys
import textwrap
import types

MODULES = {
    "shardkit": "What a game uses.",
    "shardkit.extend": "What a [plugin](plugins.md) uses besides.",
    "shardkit.systems.fracture": "The [fracture toolkit](toolkit.md).",
}
PREFACE = """# Python API

This page lists every public name, and is made from the docstrings by `docs/make_api.py`. The fields
that a scene can set have their ranges and defaults in the [reference](reference.md).
"""


def exports(module):
    """Its public names, with what each stands for."""
    names = getattr(module, "__all__", None) or [name for name in vars(module) if name[0] != "_"]
    return {name: getattr(module, name) for name in sorted(names)}


def is_ours(thing):
    is_code = inspect.isclass(thing) or inspect.isfunction(thing)
    return is_code and thing.__module__.startswith("shardkit")


@functools.cache
def _body(thing):
    tree = ast.parse(textwrap.dedent(inspect.getsource(thing)))
    return tree.body if inspect.ismodule(thing) else tree.body[0].body


def _assignments(statements):
    """The names that they set, each with the text that follows its statement."""
    for statement, after in zip(statements, [*statements[1:], None], strict=True):
        note = getattr(after, "value", None) if isinstance(after, ast.Expr) else None
        text = inspect.cleandoc(note.value) if isinstance(note, ast.Constant) else ""
        for target in getattr(statement, "targets", None) or [getattr(statement, "target", None)]:
            name = ast.unparse(target).removeprefix("self.") if target else ""
            if name.isidentifier() and isinstance(statement, ast.Assign | ast.AnnAssign):
                yield name, text, isinstance(target, ast.Attribute)


def about_value(name):
    """Of a constant or a type alias, which Python gives no docstring."""
    for key, module in sorted(sys.modules.items()):
        for assigned, text, _ in _assignments(_body(module)) if key.startswith("shardkit.") else ():
            if assigned == name and text:
                return text
    return ""


def about(thing):
    """A class's own docstring, or a method's own or inherited one."""
    if inspect.isclass(thing) and is_ours(thing):
        return ast.get_docstring(ast.Module(_body(thing), [])) or ""
    return inspect.getdoc(thing) or ""


def signature(name, function):
    """As its source has it, without `self`."""
    node = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    text = re.sub(r"^(self|cls)(, )?", "", ast.unparse(node.args))
    result = f" -> {ast.unparse(node.returns)}" if node.returns and node.name != "__init__" else ""
    return f"{name}({text}){result}"


def _own_bases(cls, listed):
    """It, and the bases whose members have no entry of their own."""
    inherited = {
        ancestor for base in cls.__mro__[1:] if base in listed for ancestor in base.__mro__
    }
    return [base for base in cls.__mro__ if is_ours(base) and base not in inherited]


def members(cls, listed):
    """Its methods and properties, by name, each as how it is written and what it does."""
    found = {}
    for base in reversed(_own_bases(cls, listed)):
        for name, member in vars(base).items():
            function = getattr(member, "__func__", member)
            if name[0] == "_":
                continue
            if inspect.isfunction(function):
                text = about(getattr(cls, name))
                found[name] = signature(name, inspect.unwrap(function)), text
            elif isinstance(member, _PROPERTIES) or hasattr(member, "compute"):
                found[name] = name, inspect.cleandoc(member.__doc__ or "")
    return found


def attributes(cls, listed):
    """Its fields, and what its constructor sets."""
    found = {}
    for base in reversed(_own_bases(cls, listed)):
        body = _body(base)
        init = next((n.body for n in body if getattr(n, "name", "") == "__init__"), [])
        found |= {name: text for name, text, _ in _assignments(body)}
        found |= {name: text for name, text, on_self in _assignments(init or body) if on_self}
    for field in dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else ():
        if field.name in found and "shardkit" in field.metadata:
            found[field.name] = field.metadata["shardkit"].description
    return {name: text for name, text in found.items() if name[0] != "_"}


def _line(title, text):
    return f"- `{title}`" + f": {' '.join(text.split())}" * bool(text)


def entry(name, thing, listed):
    if not is_ours(thing):
        return [f"### {name}\n", about_value(name) + "\n"]
    if inspect.isfunction(thing):
        return [f"### {name}\n", f"`{signature(name, thing)}`\n", about(thing) + "\n"]
    lines = [f"### {name}\n", about(thing) + "\n"]
    if base := next((ancestor for ancestor in thing.__mro__[1:] if ancestor in listed), None):
        lines.append(f"It has all that [{base.__name__}](#{base.__name__.lower()}) has.\n")
    rows, init = [], vars(thing).get("__init__")
    is_written = isinstance(init, types.FunctionType) and is_ours(init)
    if is_written and init.__code__.co_filename[0] != "<" and not issubclass(thing, enum.Enum):
        rows.append((signature(name, init), inspect.cleandoc(init.__doc__ or "")))
    methods = members(thing, listed)
    rows += [row for row in attributes(thing, listed).items() if row[0] not in methods]
    rows += methods.values()
    return lines + ["\n".join(_line(*row) for row in rows) + "\n"] * bool(rows)


_PROPERTIES = property | functools.cached_property


def public_names():
    """By module and then by name."""
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    return {name: exports(importlib.import_module(name)) for name in MODULES}


def page():
    modules, lines = public_names(), [PREFACE]
    listed = [
        thing for names in modules.values() for thing in names.values() if inspect.isclass(thing)
    ]
    for module, names in modules.items():
        lines += [f"## {module}\n", MODULES[module] + "\n"]
        lines += [line for name, thing in names.items() for line in entry(name, thing, listed)]
    return "\n".join(lines)


if __name__ == "__main__":
    sys.stdout.buffer.write(page().encode())
