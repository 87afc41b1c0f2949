import tracemalloc

import pygame
import pytest

from shardkit import Engine, Joint, SceneError


def positions(engine, name):
    children = engine.children(engine.entity(name))
    return {engine.name(e): engine.get(f"{e}/transform.position") for e in children}


def test_a_row_and_a_grid_are_numbered_children(load):
    engine = load("""
        prefabs:
          dot: {tags: dot, shape: {circle: 2}}
        entities:
          row: {prefab: dot, transform: {position: [5, 5]}, repeat: {count: 3, step: [10, 1]}}
          bricks: {prefab: dot, repeat: {count: [2, 2], step: [10, -4], stagger: 5}}
          pyramid: {prefab: dot, repeat: {count: [2, 9], step: [10, -4], taper: 1}}
    """)
    assert positions(engine, "row") == {"1": (0, 0), "2": (10, 1), "3": (20, 2)}
    assert list(positions(engine, "bricks").values()) == [(0, 0), (10, 0), (5, -4), (15, -4)]
    assert list(positions(engine, "pyramid").values()) == [(0, 0), (10, 0), (5, -4)]
    assert engine.bounds(engine.entity("row/3")) == (23, 5, 27, 9)
    assert len(engine.tagged("dot")) == 10


def test_joined_copies_hang_together(load):
    engine = load("""
        include: props
        entities:
          rope: {prefab: chain, repeat: {count: 4, join: {break_force: 1e9}}}
          nail: {joint: {a: rope/1, at: [0, -9]}}
    """)
    engine.step(60)
    assert engine.get("rope/4/transform.position") == pytest.approx((0, 48), abs=1)
    assert engine.get("rope/3-4/joint.break_force") == 1e9


def test_each_spawn_of_a_prefab_keeps_its_own_names_and_links(load):
    engine = load("include: vehicles")
    buggies = [engine.spawn("buggy", transform={"position": (n * 200, 0)}) for n in range(3)]
    for buggy in buggies:
        assert [engine.component(w, Joint).b for w in engine.children(buggy)] == [buggy] * 2
        (field,) = engine.inspect(f"{buggy}/driving/drive.command.throttle")
        assert field.sources == (f"{buggy}/driving/keys.throttle",)


def test_every_stock_prefab_can_be_spawned_and_lies_still(load):
    engine = load("include: stock\nentities: {floor: {prefab: ground}}")
    for number, name in enumerate(
        engine.scene_schema()["definitions"]["name_in_prefabs"]["examples"]
    ):
        if name not in ("ground", "terrain", "wheel", "car_wheel", "limb"):
            made = engine.spawn(name, transform={"position": (number * 200 - 1800, 0)})
            engine.set(f"{made}/transform.position.y", -30 - engine.bounds(made)[3])
    engine.step(120)
    assert engine.destruction.splits == 0


def test_an_include_is_relative_to_the_file_that_names_it(load, write, tmp_path):
    write("include: ..\\shared\\parts.yaml", "levels/one.yaml")
    write("prefabs: {tile: {sprite: {image: art\\tile.png}}}", "shared/parts.yaml")
    (tmp_path / "shared" / "art").mkdir()
    pygame.image.save(pygame.Surface((4, 4)), tmp_path / "shared" / "art" / "tile.png")
    engine = load("include: levels/one.yaml\nentities: {a: {prefab: tile}}")
    assert engine.get("a/sprite.image") == "shared/art/tile.png"


def test_files_that_code_defined_are_found_from_any_scene(write, tmp_path):
    pygame.image.save(pygame.Surface((4, 4)), tmp_path / "moss.png")
    engine = Engine()
    engine.define_from(write("materials: {moss: {texture: moss.png}}", "look.yaml"))
    engine.load_scene(write("entities: {}", "deep/down/level.yaml"))
    assert engine.definition("materials", "moss").texture == "../../moss.png"


def test_mistakes_of_every_kind_are_reported_in_one_go(refusal, write):
    write("prefabs:\n  heavy: {body: {mass: lots}}", "more.yaml")
    lines = refusal("""
        include: more.yaml
        settings: {tick_rate: 0}
        entities:
          a: {prefab: heavy, transform: {angle: 1, angle: 2}}
          b: {prefab: hevy, body: {frction: 1}}
          c: {sprite: {image: no.png}}
          d: {destructible: {}}
          e: {joint: {a: c}}
          f:
            subsystems:
              s:
                adder: {type: adder, strat: 1, amount: {from: sorce.out}}
                source: {type: source}
                reader: {type: reader, tally: taly}
    """).split("\n")
    assert [line.split(": ")[1] for line in lines] == [
        "prefabs.heavy.body.mass",
        "settings.tick_rate",
        "a.transform",
        "b",
        "b.body",
        "c.sprite.image",
        "d.destructible",
        "e.joint.a",
        "f.subsystems.s.adder",
        "f.subsystems.s.adder.amount",
        "f.subsystems.s.reader.tally",
    ]
    assert "more.yaml:2:24" in lines[0]


@pytest.mark.parametrize(
    "entities",
    [
        "{a: {bdy: {}}, j: {joint: {a: a}}}",
        "{a: {body: 3, joint: {}}}",
        "{a: {shape: {box: [1]}, destructible: {}}}",
        "{a: {shape: {box: 1, holes: [[[0, 0], [1, 0], [0, 1]]]}}}",
        "{a: {prefab: tank}, j: {joint: {a: a/wheel}}}",
        "{a: {bdy: {}, subsystems: {s: {d: {type: drive}}}}}",
        "{a: {subsystems: {s: {d: {type: addr}, r: {type: reader}}}}}",
        "{a: {subsystems: {s: {p: {type: sorce}, d: {type: adder, amount: {from: p.out}}}}}}",
        "{a: {subsystems: {s: {k: {type: keyboard, axes: {x: [a]}}, d: {type: adder, "
        "amount: {from: k.x}}}}}}",
        "{a: {transform: {}, subsystems: {s: {g: {type: gun, projectile: x}, "
        "d: {type: source, on: {from: g.fired}}}}}}",
    ],
)
def test_one_mistake_gives_one_message(entities, refusal):
    assert refusal(f"entities: {entities}").count("\n") == 0


def test_names_are_not_missed_while_the_file_that_has_them_is(refusal):
    text = "include: prop\nentities: {a: {prefab: crate, body: {mas: 1}}}"
    assert refusal(text).split("\n") == [
        "1:10: include: there is no file or stock library 'prop'; did you mean 'props'?",
        "2:38: a.body: unknown field 'mas'; did you mean 'mass'?",
    ]


def test_a_folder_or_image_that_differs_only_in_case_is_named(refusal, write):
    write("", "Art/Crate.png")
    for path, name in (("art/Crate.png", "Art"), ("Art/crate.png", "Crate.png")):
        message = refusal(f"entities: {{a: {{sprite: {{image: {path}}}}}}}")
        assert f"'{name}' differs only in letter case" in message


def test_an_empty_file_is_not_a_scene(refusal):
    assert refusal("# nothing yet").startswith("1:1: the file is empty")


def test_a_projectile_may_name_an_entity_of_the_scene(load):
    engine = load("""
        prefabs: {hook: {body: {}, joint: {type: slide, b: post}}}
        entities:
          post: {body: {}, subsystems: {s: {gun: {type: gun, projectile: hook, fire: true}}}}
    """)
    engine.step()
    assert [joint.b for _, joint in engine.query(Joint)] == [engine.entity("post")]


def family(generations, children):
    lines = ["prefabs:", "  p0: {}"]
    for n in range(1, generations):
        own = ", ".join(f"c{each}: {{prefab: p{n - 1}}}" for each in range(children))
        lines.append(f"  p{n}: {{children: {{{own}}}}}")
    return "\n".join(lines)


LONG = "prefabs: {p: {shape: {polygon: [" + "[0, 0], " * 2000 + "]}}}\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (family(30, 9), "more entities than the limit of 200,000"),
        (family(500, 1), "nest past the limit of 64"),
        ("entities: {a: {repeat: {count: [1e9, 1e9], step: [1, 1]}}}", "more entities than"),
        (LONG + "entities: {a: {prefab: p, repeat: {count: 9999, step: [1, 1]}}}", "expand past"),
        (
            "entities: {a: {shape: {circle: 9}, destructible: {chunks: 1e5}, "
            "repeat: {count: 21, step: [1, 1]}}}",
            "more chunks than the limit of 2,000,000",
        ),
        ("entities: {a: {shape: {polygon: [" + "x, " * 20_000 + "]}}}", "stopped after the first"),
    ],
    ids=range(6),
)
def test_too_much_is_refused_before_it_is_made(text, message, write, engine):
    path = write(text)
    tracemalloc.start()
    try:
        with pytest.raises(SceneError, match=message) as caught:
            engine.load_scene(path)
        assert tracemalloc.get_traced_memory()[1] < 30e6
    finally:
        tracemalloc.stop()
    assert all(problem.place for problem in caught.value.problems)
