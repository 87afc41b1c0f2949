"""Random edits of random scenes, however those are written, are saved as they were made."""

import json
import random
import re

import pytest
import yaml

import shardkit as sk
from shardkit import Engine, ShardkitError, Vec2
from shardkit.editor import arranging, components, entities
from shardkit.editor.disk import Disk
from shardkit.editor.geometry import Motion
from shardkit.editor.level import Level

ENCODINGS = ["utf-8", "utf-8", "utf-8-sig", "utf-16", "utf-16-be"]
NAMES = ["yes", "null", "a b", "é", "x-1", "~", "o'clock", "{", "中"]


def random_scene(chance):
    def where():
        return {"position": [chance.randrange(-900, 900), chance.randrange(-900, 900)]}

    kinds = [
        lambda: {"prefab": "ball", "transform": where()},
        lambda: {"prefab": "cart", "transform": where() | {"angle": 30}},
        lambda: {"prefab": "post", "transform": where(), "tags": ["tall", "old"]},
        lambda: {"shape": {"polygon": [[0, 0], [50, 0], [20, 40]]}, "body": None},
        lambda: {"prefab": "chain", "transform": where(), "repeat": {"count": 3}},
        lambda: {"prefab": "post", "transform": where(), "repeat": {"count": 3, "step": [40, 0]}},
        lambda: {"transform": where(), "children": {"lamp": {"prefab": "ball"}}},
    ]
    return {
        "include": "stock",
        "prefabs": {"post": {"shape": {"box": [10, 60]}, "body": {"friction": 0.5}}},
        "entities": {f"thing{n}": chance.choice(kinds)() for n in range(chance.randint(1, 5))},
    }


def written(chance, scene):
    """Returns a scene's text in one of many styles, with its line end and its encoding."""
    style = chance.choice(["block", "mixed", "mixed", "flow", "quoted", "json"])
    if style == "json":
        text = json.dumps(scene, indent=chance.choice([None, 2]))
    else:
        text = yaml.safe_dump(
            json.loads(json.dumps(scene)),
            sort_keys=chance.random() < 0.3,
            indent=chance.choice([2, 3, 4]),
            width=chance.choice([40, 200]),
            default_flow_style={"block": False, "flow": True}.get(style),
            default_style="'" if style == "quoted" else None,
            explicit_start=chance.random() < 0.3,
            explicit_end=chance.random() < 0.2,
        )
        lines = []
        for number, line in enumerate(re.sub(r"!!\w+ '(.*?)'", r"\1", text).splitlines()):
            lines += chance.choice([[], [], [], [""], [f"# über {number}"] * (style != "flow")])
            lines.append(line + chance.choice(["", "", "", "  ", f"  # beside {number}"]))
        text = "\n".join(lines) + chance.choice(["\n", "\n", "", "\n\n"])
    newline = chance.choice(["\n", "\r\n"])
    encoding = chance.choice(ENCODINGS)
    mark = "\ufeff" if encoding == "utf-16-be" else ""
    return mark + text.replace("\n", newline), newline, encoding


def world_of(engine):
    """Returns what can be seen of each entity, by its path."""
    world = {}
    for entity in engine.entities():
        transform = engine.try_component(entity, sk.Transform)
        body = engine.try_component(entity, sk.Body)
        world[engine.path(entity)] = {
            "place": body and transform.world_position,
            "angle": body and transform.world_angle,
            "area": body and engine.physics.collider(entity).area,
            "friction": body and body.friction,
            "tags": engine.tags(entity),
            "drags": any(type(each).__name__ == "Drag" for each in engine.components(entity)),
        }
    return world


def assert_alike(world, wanted):
    assert world.keys() == wanted.keys()
    for path, seen in world.items():
        for key, value in seen.items():
            if value is None or key in ("tags", "drags"):
                assert value == wanted[path][key], (path, key)
            elif key == "angle":
                assert abs((value - wanted[path][key] + 180) % 360 - 180) < 0.05, path
            else:
                assert value == pytest.approx(wanted[path][key], abs=0.1, rel=0.003), (path, key)


def edit_at_random(chance, level):
    """Makes one edit, and returns the world that it should lead to, worked out without any text."""
    engine = level.engine
    world = world_of(engine)
    bodies = [entity for entity, _ in engine.query(sk.Body)]
    action = chance.choice(
        ["move", "move", "grow", "add", "copy", "delete", "rename", "set", "key"]
    )
    if action == "add" or not bodies:
        entities.add(level, "new", {"prefab": "post", "transform": {"position": (1.5, 2)}})
        post = {"place": (1.5, 2), "angle": 0, "area": 600, "friction": 0.5}
        return world | {level.selection[0][0]: post | {"tags": set(), "drags": False}}
    entity = chance.choice(bodies)
    if action not in ("set", "key") and chance.random() < 0.6:
        entity = engine.search(entity, where="up")[-1]
    path = engine.path(entity)
    family = [each for each in world if each == path or each.startswith(f"{path}/")]
    level.select([entity])
    if action in ("move", "grow"):
        factor = 2 if action == "grow" else 1
        angle = chance.choice([0, 45])
        motion = Motion(Vec2(chance.uniform(-99, 99), 7), Vec2(5, 5), angle, Vec2(factor, factor))
        arranging.arrange(level, [entity], motion)
        for seen in (world[each] for each in family if world[each]["place"] is not None):
            seen["place"] = motion.of(seen["place"])
            seen["angle"] += angle
            seen["area"] *= factor**2
    elif action == "copy":
        entities.duplicate(level, [entity], Motion())
        copy = "/".join(level.selection[0])
        world |= {copy + each[len(path) :]: world[each] for each in family}
    elif action == "delete":
        entities.delete(level, [entity])
        parent, _, name = path.rpartition("/")
        ties = [each for each in world if re.fullmatch(f"{parent}/(\\d+-{name}|{name}-\\d+)", each)]
        world = {each: seen for each, seen in world.items() if each not in family + ties}
    elif action == "rename":
        entities.rename(level, entity, chance.choice(NAMES))
        renamed = {each: "/".join(level.selection[0]) + each[len(path) :] for each in family}
        world = {renamed.get(each, each): seen for each, seen in world.items()}
    elif action == "set":
        components.set_field(level, f"{path}/body.friction", "0.25")
        tags = chance.sample([*NAMES, "old"], chance.randrange(3))
        components.set_tags(level, level.selected[0], tags)
        world[path] |= {"friction": 0.25, "tags": set(tags)}
    elif world[path]["drags"]:
        components.remove_key(level, entity, "drag")
        world[path]["drags"] = False
    else:
        components.set_key(level, entity, "drag", {})
        world[path]["drags"] = True
    return world


QUICK = 10


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "seed", [*range(QUICK), *(pytest.param(n, marks=pytest.mark.slow) for n in range(QUICK, 100))]
)
def test_the_saved_file_gives_the_edited_world(tmp_path, seed):
    chance = random.Random(seed)
    text, newline, encoding = written(chance, random_scene(chance))
    path = tmp_path / "level.yaml"
    path.write_bytes(original := text.encode(encoding))
    level = Level(path, ())
    disk = Disk(level)
    assert not level.problems
    refusals = []
    for _ in range(8):
        wanted = world_of(level.engine)
        try:
            wanted = edit_at_random(chance, level)
        except ShardkitError as error:
            refusals.append(str(error))
        assert_alike(world_of(level.engine), wanted)
    allowed = "has its name from|already an entity|resize them one by one"
    assert [each for each in refusals if not re.search(allowed, each)] == []

    disk.save()
    with Engine.from_file(path) as loaded:
        assert_alike(world_of(loaded), wanted)
    saved = path.read_bytes().decode(encoding)
    assert path.read_bytes()[:2] == original[:2] or encoding == "utf-8"
    assert "\n" not in saved.replace(newline, "")
    assert "\r" not in saved.replace(newline, "")
    untouched = text[text.index("prefabs") :].partition("entities")[0].partition("post")[2][:30]
    assert untouched in saved

    while level.steps:
        level.undo()
    disk.save()
    assert path.read_bytes() == original
    level.engine.close()
