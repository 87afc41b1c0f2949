import json
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml
from workshop import workshop

from shardkit import Engine

ROOT = Path(__file__).parents[2]
SCENES = [path for top in ("assets", "examples", "tests") for path in (ROOT / top).rglob("*.yaml")]
GAME = '''
from dataclasses import dataclass
from shardkit import param

print("a game that talks")

@dataclass
class Mana:
    """What spells cost."""
    points: float = param(5.0, "Left to spend.", min=0)

def plugin(app):
    app.register_component("mana", Mana)
'''


def shardkit(*arguments, cwd):
    command = [sys.executable, "-P", "-m", "shardkit", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)


@pytest.fixture(scope="module")
def validator():
    examples = ("artillery", "hover_subsystem", "particle_fountain")
    plugins = [f"--plugin={ROOT / 'examples' / name}.py" for name in examples]
    run = shardkit(
        "schema", "--plugin", "workshop:workshop", *plugins, cwd=ROOT / "tests" / "support"
    )
    schema = json.loads(run.stdout, parse_constant=pytest.fail)
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(SCENES), ids=lambda path: path.name)
def test_every_bundled_scene_fits_the_schema(path, validator):
    validator.validate(yaml.safe_load(path.read_text("utf-8")))


@pytest.mark.parametrize(
    "entity",
    [
        "{bdy: {}}",
        "{body: {mas: 1}}",
        "{body: {mass: -1}}",
        "{body: {mass: lots}}",
        "{body: {type: statik}}",
        "{shape: {box: [1, 2, 3]}}",
        "{kit: {pocket: {coins: 0.5}}}",
        "{children: {a: {repeat: {stp: 1}}}}",
        "{subsystems: {s: {g: {type: gnu}}}}",
        "{subsystems: {s: {g: {type: gun, fired: true}}}}",
    ],
)
def test_the_schema_refuses_what_a_load_does(entity, validator):
    assert not validator.is_valid(yaml.safe_load(f"entities: {{a: {entity}}}"))


def test_the_schema_takes_what_people_type_and_describes_each_field(validator):
    typed = (
        "{body: {type: STATIC, mass: 1e3, sensor: 'Yes', friction: {from: b/kit.size}}, shape: }"
    )
    validator.validate(yaml.safe_load(f"entities: {{a: {typed}}}"))
    size = Engine(plugins=[workshop]).scene_schema()["definitions"]["Kit"]["properties"]["size"]
    assert size["description"] == "How big. A number (at least 0, at most 10), in m."


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("spec", ["game", "game.py", "game:plugin"])
def test_a_plugins_types_work_like_ours(spec, write, tmp_path):
    write(GAME, "game.py")
    write("entities: {wizard: {mana: {points: 2}}}")
    run = shardkit("run", "scene.yaml", "--ticks", 1, "--json", "--plugin", spec, cwd=tmp_path)
    assert json.loads(run.stdout)["entities"] == 1


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize(
    ("spec", "code", "message"),
    [
        ("gme", GAME, "--plugin gme: ModuleNotFoundError: No module named 'gme'"),
        ("game:plgin", GAME, "no function named 'plgin'; did you mean 'plugin'?"),
        ("game", "x = 1", "it has no function named 'plugin'"),
        ("game", "def plugin(app):\n    1 / 0", "game.py:2: --plugin game: ZeroDivisionError"),
        ("game", GAME, "scene.yaml:1:36: wizard.mana.points: must be at least 0"),
    ],
)
def test_a_bad_plugin_or_a_bad_value_for_one_exits_2(spec, code, message, write, tmp_path):
    write(code, "game.py")
    write("entities: {wizard: {mana: {points: -2}}}")
    run = shardkit("check", "scene.yaml", "--plugin", spec, cwd=tmp_path)
    assert (run.returncode, "Traceback" in run.stderr) == (2, False)
    assert message in run.stderr
