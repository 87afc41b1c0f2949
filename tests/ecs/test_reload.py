import time

import pygame
import pytest
from leniency import allows_idle_fields

from shardkit import Body, Joint, ReloadEvent, ReloadFailedEvent, SceneError, Sprite
from shardkit.systems.destruction import Destructibles

PARTS = """
prefabs:
  box: {shape: {box: [40, 40]}, body: {friction: 0.2}, sprite: {color: red}}
  crate: {prefab: box, destructible: {chunks: 8}}
"""
SCENE = """
include: parts.yaml
settings: {gravity: [0, 0]}
materials: {clay: {friction: 0.3, toughness: 100}}
repositories: {score: {type: tally, total: 1}}
entities:
  plain: {prefab: box, transform: {position: [100, 100]}}
  own: {prefab: box, transform: {position: [200, 100]}, body: {friction: 0.9}}
  broken: {prefab: crate, transform: {position: [300, 100]}}
  wall:
    transform: {position: [500, 100]}
    shape: {box: [40, 160]}
    destructible: {material: clay, chunks: 30, anchor: bottom}
  mill: {transform: {position: [700, 100]}, shape: {box: [60, 6]}, body: {}, joint: {}}
  bench:
    subsystems:
      s:
        source: {type: source, value: 2}
        adder: {type: adder, start: 10, amount: {from: source.out}}
"""


@pytest.fixture
def game(load, write):
    write(PARTS, "parts.yaml")
    engine = load(SCENE)
    engine.destruction.shatter(engine.entity("broken"))
    engine.destruction.carve((520, 60), 15)
    engine.set("plain/body.velocity", (60, 0))
    engine.step(5)
    return engine


@pytest.fixture
def edit(tmp_path):
    def edit(engine, old, new, name="scene.yaml"):
        path, heard = tmp_path / name, []
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))
        handle = engine.on(ReloadEvent, heard.append)
        engine.reload_scene()
        handle.disconnect()
        return heard[0]

    return edit


def pieces(engine, name):
    return engine.destruction.pieces(engine.entity(name))


def test_reloading_an_unchanged_scene_changes_nothing(game):
    before = game.state_hash()
    game.reload_scene()
    assert game.state_hash() == before


def test_a_changed_field_reaches_every_descendant_that_does_not_override_it(game, edit):
    spawned = game.spawn("crate", transform={"position": (0, 300)})
    same_by_chance = game.spawn("box", body={"friction": 0.2})
    as_object = game.spawn("box", body=Body(friction=0.2))
    before = game.get("plain/transform.position"), pieces(game, "broken")
    event = edit(game, "friction: 0.2", "friction: 0.5", "parts.yaml")
    names = ("plain", "broken", spawned, "own", same_by_chance, as_object)
    assert [game.get(f"{n}/body.friction") for n in names] == [0.5, 0.5, 0.5, 0.9, 0.2, 0.2]
    assert {s.friction for s in game.physics.body(spawned).shapes} == {0.5}
    assert game.get(f"{spawned}/transform.position") == (0, 300)
    assert (game.get("plain/transform.position"), pieces(game, "broken")) == before
    assert event.rebuilt == ()


def test_rubble_takes_on_its_sources_new_colour(game, edit):
    edit(game, "color: red", "color: blue", "parts.yaml")
    assert {game.component(e, Sprite).color for e in pieces(game, "broken")} == {(0, 0, 255, 255)}


def test_a_new_pattern_makes_that_thing_anew_and_leaves_other_damage(game, edit):
    integrity = game.destruction.integrity(game.entity("wall"))
    event = edit(game, "chunks: 8", "chunks: 3", "parts.yaml")
    assert event.rebuilt == (game.entity("broken"),) == tuple(pieces(game, "broken"))
    assert len(game.destruction.family(game.entity("broken")).chunks) == 3
    assert game.destruction.integrity(game.entity("wall")) == integrity < 1


def test_entities_come_and_go_and_one_that_went_in_play_stays_gone(game, edit):
    rubble = pieces(game, "broken")
    game.despawn(game.entity("own"))
    new = "added: {prefab: box, joint: {b: plain}}\n  stray: {joint: {a: own}}\n  #"
    event = edit(game, "broken:", new)
    assert not any(map(game.exists, rubble))
    assert [game.name(e) for e in event.added] == ["added"]
    assert game.get("added/joint.b") == game.entity("plain")
    with pytest.raises(SceneError):
        game.entity("own")


def test_a_moved_thing_takes_its_pivot_along(game, edit):
    edit(game, "[700, 100]", "[700, 200]")
    game.step(30)
    assert game.get("mill/transform.position") == pytest.approx((700, 200))


def test_parts_are_tuned_and_rewired_without_seeding_their_repositories(game, edit):
    assert game.get("bench/s/tally.total") == 20
    edit(game, "value: 2}", "value: 3}\n        extra: {type: source, value: 50}")
    edit(game, "start: 10", "start: 0")
    game.step()
    assert game.get("bench/s/tally.total") == 23
    edit(game, "from: source.out", "from: extra.out")
    game.step()
    edit(game, "{from: extra.out}", "4")
    game.step()
    assert game.get("bench/s/tally.total") == 77


def test_settings_materials_and_repositories_follow(game, edit):
    wall = game.entity("wall")
    edit(game, "gravity: [0, 0]", "gravity: [0, 70]")
    edit(game, "total: 1", "total: 9")
    assert edit(game, "friction: 0.3, toughness: 100", "friction: 1, toughness: 7").rebuilt == ()
    assert (game.physics.space.gravity, game.get("score.total")) == ((0, 70), 9)
    breakable = game.service(Destructibles).of(wall)
    assert (game.get("wall/body.friction"), breakable.toughness(0)) == (
        1,
        7,
    )
    assert edit(game, "toughness: 7", "density: 1").rebuilt == (wall,)
    assert game.get("wall/body.mass") == pytest.approx(40 * 160)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("box: [40, 40]", "circle: 9"),
        (", sprite: {color: red}", ""),
        (", body: {friction: 0.2}", ""),
        ("{friction: 0.2}", "{mass: 4, type: static}"),
        ("sprite: {color: red}", "sprite: {color: red}, explosive: {}, tags: [new]"),
        ("sprite: {color: red}", "destructible: {material: stone}"),
        ("sprite: {color: red}", "children: {lid: {body: {}, joint: {b: ..}}}"),
        ("sprite: {color: red}", "repeat: {count: 2, step: [50, 0]}"),
        ("sprite: {color: red}", "subsystems: {t: {timer: {type: timer}}}"),
        ("sprite: {color: red}", "repositories: {r: {type: tally, total: 2}}"),
    ],
)
@allows_idle_fields
def test_a_reloaded_world_is_as_a_fresh_load_and_goes_back(old, new, load, write, edit):
    def contents(engine):
        return {
            engine.path(e): (engine.tags(e), sorted(map(field, engine.inspect(engine.path(e)))))
            for e in engine.entities()
        }

    def field(info):
        is_id = "entity" in info.expects or info.path.endswith("piece.source")
        value = sorted(info.value) if info.path.endswith("filled_in") else info.value
        return info.path, repr(bool(value) if is_id else value)

    def start():
        engine = load("include: parts.yaml\nentities: {a: {prefab: box}, b: {prefab: crate}}")
        engine.spawn("box", name="late", transform={"position": (0, 90)})
        return engine

    write(PARTS, "parts.yaml")
    engine = start()
    first = contents(engine)
    edit(engine, old, f"{new} " + "\t" * 3, "parts.yaml")
    assert contents(engine) == contents(start()) != first
    edit(engine, f"{new} " + "\t" * 3, old, "parts.yaml")
    assert contents(engine) == first


def test_a_longer_row_gains_copies_and_a_renamed_body_keeps_its_joint(load, edit):
    engine = load("""
        entities:
          row: {shape: {circle: 2}, repeat: {count: 2, step: [9, 0]}}
          bob: {body: {}}
          rope: {joint: {a: bob}}
    """)
    first = engine.entity("row/1")
    edit(engine, "count: 2", "count: 3")
    assert engine.children(engine.entity("row"))[::2] == [first, engine.entity("row/3")]
    edit(engine, "bob", "ben")
    assert [joint.a for _, joint in engine.query(Joint)] == [engine.entity("ben")]


def test_a_repainted_image_keeps_damage_and_a_new_outline_does_not(load, tmp_path):
    def paint(color, width=40):
        image = pygame.Surface((40, 40), pygame.SRCALPHA)
        image.fill(color, (0, 0, width, 40))
        pygame.image.save(image, tmp_path / "art.png")

    def shown():
        surface = pygame.Surface((300, 400))
        engine.draw(surface)
        return surface.get_at((8, 8))[:3]

    paint("red")
    engine = load("""
        entities:
          a:
            {transform: {position: [20, 20]}, sprite: {image: art.png}, destructible: {anchor: top}}
    """)
    engine.destruction.carve((40, 40), 10)
    engine.step()
    assert shown() == (255, 0, 0)
    paint("blue")
    engine.reload_scene()
    assert (shown(), engine.get("a/destructible.integrity") < 1) == ((0, 0, 255), True)
    (tmp_path / "art.png").write_text("half saved")
    with pytest.raises(SceneError, match="art.png:1:1: cannot read the image"):
        engine.reload_scene()
    assert shown() == (0, 0, 255)
    paint("blue", width=20)
    engine.reload_scene()
    assert engine.get("a/collider.area") == pytest.approx(800)


def until(engine, condition):
    for _ in range(500):
        engine.update(0)
        if condition():
            return
        time.sleep(0.01)
    raise AssertionError("the save was not noticed")


def test_saving_updates_the_game_and_a_broken_edit_shows_and_keeps_it(game, write, capsys):
    failures, surface = [], pygame.Surface((400, 300))
    game.on(ReloadFailedEvent, failures.append)
    game.hot_reload()
    game.paused, before = True, game.state_hash()
    write(PARTS.replace("friction", "frction"), "parts.yaml")
    until(game, lambda: failures)
    game.draw(surface)
    assert "parts.yaml:2:40: prefabs.box.body: unknown field 'frction'" in capsys.readouterr().err
    assert (game.state_hash(), surface.get_at((2, 298))[:3]) == (before, (122, 31, 36))
    write(PARTS.replace("0.2", "0.6"), "parts.yaml")
    until(game, lambda: game.get("plain/body.friction") == 0.6)
    assert (game.reload_error, len(failures)) == (None, 1)


def test_a_missing_include_is_watched_for(game, write):
    game.hot_reload()
    write(SCENE.replace("parts.yaml", "[parts.yaml, new.yaml]"))
    until(game, lambda: game.reload_error)
    write("entities: {fresh: {tags: fresh}}", "new.yaml")
    until(game, lambda: game.tagged("fresh"))


def test_a_reload_after_a_restore_starts_from_the_restored_scene(game, edit):
    saved = game.snapshot()
    edit(game, "friction: 0.2", "friction: 0.5", "parts.yaml")
    game.restore(saved)
    assert game.get("plain/body.friction") == 0.2
    game.reload_scene()
    assert game.get("plain/body.friction") == 0.5


def test_a_joint_that_has_outlived_the_entity_it_names_does_not_stop_a_reload(game, edit):
    crate, plain = game.spawn("crate", transform={"position": (0, 400)}), game.entity("own")
    ropes = [
        game.spawn(joint={"type": "slide", "a": crate, "b": plain, "at": (x, 385)})
        for x in (-15, 15)
    ]
    game.destruction.shatter(crate)
    game.step()
    game.despawn(crate)
    (rope, *_) = filter(game.exists, ropes)
    assert rope not in edit(game, "[200, 100]", "[200, 130]").rebuilt
    assert game.get("own/transform.position")[1] == 130


def test_a_name_that_the_game_has_taken_is_refused_before_any_body_is_made_anew(game, edit):
    game.spawn(name="guest")
    bodies = set(game.physics.space.bodies)
    with pytest.raises(SceneError, match="scene.yaml: .* 'guest', which the game has spawned"):
        edit(game, "  bench:", "  guest: {transform: {}}\n  bench:")
    assert set(game.physics.space.bodies) == bodies
