import ast
import inspect
import subprocess
import sys

import pytest

import shardkit


def test_every_public_name_is_there():
    assert all(hasattr(shardkit, name) for name in shardkit.__all__)
    with pytest.raises(AttributeError, match="Engin"):
        _ = shardkit.Engin


def test_a_type_checker_sees_the_same_names():
    tree = ast.parse(inspect.getsource(shardkit))
    imports = (node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) and node.level)
    assert sorted(each.asname for node in imports for each in node.names) == shardkit.__all__


def test_the_toolkit_loads_neither_pygame_nor_pymunk():
    code = "import sys, shardkit.systems.fracture\n"
    code += "print({'pygame', 'pymunk', 'esper'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.slow
def test_python_exits_cleanly_though_a_cache_keeps_the_engine_alive(tmp_path):
    code = """
import typing, shardkit
class Game:
    def play(self): ...
typing.Optional[Game]
engine = shardkit.Engine()
engine.spawn(shape={"circle": 3}, body={}, joint={})
engine.step()
"""
    run = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")
