"""Rules of the source's layout that import-linter cannot state."""

import ast
import tomllib
from collections import defaultdict
from pathlib import Path

import pymunk

import shardkit
from shardkit import extend

PACKAGE = Path(shardkit.__file__).parent
PUBLIC_ELSEWHERE = {"_replace", "_fields", "_asdict", "_make", "_value_"}
PYMUNK_INTERNALS = PACKAGE / "systems" / "physics" / "space" / "pymunk_internals.py"
PYMUNK_PRIVATE_NAMES = {"_handlers", "_add_later", "_removed_shapes", "_locked", "_arbiter"}
PYMUNK_PRIVATE_MODULES = ("pymunk.batch", "pymunk._", "cffi", "_cffi")


def sources():
    for top in sorted(PACKAGE.iterdir()):
        for path in sorted(top.rglob("*.py")) if top.is_dir() else ():
            yield path, ast.parse(path.read_text(encoding="utf-8"))


def is_private(name):
    return (
        name.startswith("_")
        and not name.startswith("__")
        and name not in PUBLIC_ELSEWHERE | PYMUNK_PRIVATE_NAMES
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


def uses_pymunk_internals(node):
    if isinstance(node, ast.Import):
        return any(alias.name.startswith(PYMUNK_PRIVATE_MODULES) for alias in node.names)
    if isinstance(node, ast.ImportFrom):
        names = (f"{node.module}.{alias.name}" for alias in node.names)
        return not node.level and any(name.startswith(PYMUNK_PRIVATE_MODULES) for name in names)
    if isinstance(node, ast.Attribute):
        is_private_member = node.attr in PYMUNK_PRIVATE_NAMES and not is_on_self(node)
        return is_private_member or ast.unparse(node).startswith(PYMUNK_PRIVATE_MODULES)
    return isinstance(node, ast.Constant) and node.value in PYMUNK_PRIVATE_NAMES


def test_one_module_owns_the_private_parts_of_pymunk():
    users = {path for path, tree in sources() if any(map(uses_pymunk_internals, ast.walk(tree)))}
    assert users == {PYMUNK_INTERNALS}


def test_pymunk_is_pinned_to_the_minor_version_that_is_tested():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
    major, minor = map(int, pymunk.version.split(".")[:2])
    assert f"pymunk>={major}.{minor},<{major}.{minor + 1}" in project["project"]["dependencies"]


def imports(path, tree):
    """Each name that a module takes from another of ours, and that one's path in the package."""
    own = path.relative_to(PACKAGE).parts
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.level:
            home = (*own[: len(own) - node.level], *filter(None, (node.module or "").split(".")))
            yield from ((home, each.name) for each in node.names)


def system_imports():
    for path, tree in sources():
        if (own := path.relative_to(PACKAGE).parts)[0] == "systems":
            yield from ((own, home, name) for home, name in imports(path, tree))


def test_a_stock_system_takes_only_exported_names_from_the_core():
    exported = {*shardkit.__all__, *vars(extend)}
    taken = {name for _, home, name in system_imports() if home and home[0] != "systems"}
    assert len(taken) > 50
    assert taken <= exported


def test_a_feature_reaches_another_only_through_its_init():
    """But for the toolkit, whose `__init__` is its public face."""
    deep = [
        (own, home)
        for own, home, _ in system_imports()
        if len(home) > 2 and home[0] == "systems" and home[1] not in (own[1], "fracture")
    ]
    assert not deep


def test_the_elements_take_only_the_names_that_a_users_plugin_has():
    elements = ("fire", "water", "force_zones")
    taken = {
        name
        for own, home, name in system_imports()
        if own[1] in elements and home[:2] != own[:2] and name != "keywords"
    }
    assert len(taken) > 30
    assert taken - {*shardkit.__all__, *vars(extend)} == set()
    reaching_in = [
        path
        for path, tree in sources()
        if path.parent.name in elements
        if any(isinstance(node, ast.Attribute) and node.attr == "core" for node in ast.walk(tree))
    ]
    assert not reaching_in
