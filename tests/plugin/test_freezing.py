"""PyInstaller bundles what import statements name, and our hook adds shardkit's own modules."""

import ast

FOLDERS = ("plugin", "ecs", "psr", "systems", "demo")


def test_no_other_package_is_imported_by_a_name_in_a_string(repository):
    hidden = [
        f"{path.name}:{node.lineno}"
        for folder in FOLDERS
        for path in (repository / folder).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call)
        and ast.unparse(node.func).endswith(("import_module", "__import__"))
        and isinstance(node.args[0], ast.Constant)
        and not node.args[0].value.startswith((".", "shardkit"))
    ]
    assert hidden == []
