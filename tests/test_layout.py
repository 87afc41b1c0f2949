"""Rules of the source's layout that import-linter cannot state."""

import ast
from collections import defaultdict
from pathlib import Path

import shardkit

PACKAGE = Path(shardkit.__file__).parent
PUBLIC_ELSEWHERE = {"_replace", "_fields", "_asdict", "_make", "_value_"}
PYMUNKS = {"_add_later", "_locked"}


def sources():
    for top in sorted(PACKAGE.iterdir()):
        for path in sorted(top.rglob("*.py")) if top.is_dir() else ():
            yield path, ast.parse(path.read_text(encoding="utf-8"))


def is_private(name):
    return (
        name.startswith("_")
        and not name.startswith("__")
        and name not in PUBLIC_ELSEWHERE | PYMUNKS
    )


def is_on_self(node):
    return isinstance(node.value, ast.Name) and node.value.id in ("self", "cls")


def members_defined(tree):
    for owner in (node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)):
        for node in ast.walk(owner):
            if isinstance(node, ast.FunctionDef):
                yield node.name
            elif isinstance(getattr(node, "ctx", None), ast.Store):
                if isinstance(node, ast.Name):
                    yield node.id
                elif isinstance(node, ast.Attribute) and is_on_self(node):
                    yield node.attr


def test_a_private_attribute_is_touched_only_in_the_package_that_defines_it():
    trees, defined = dict(sources()), defaultdict(set)
    for path, tree in trees.items():
        defined[path.parent].update(members_defined(tree))
    strays = [
        f"{path.relative_to(PACKAGE)}:{node.lineno} {ast.unparse(node)}"
        for path, tree in trees.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute) and is_private(node.attr)
        if node.attr not in defined[path.parent] and not is_on_self(node)
    ]
    assert not strays, "\n".join(strays)
