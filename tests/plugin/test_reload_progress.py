"""After a reload, what play has changed is as in a fresh load of the edited scene."""

from dataclasses import dataclass

import pygame
import pytest

import shardkit as sk
from shardkit.ecs.app import core_of
from shardkit.psr import Role, record_of

SCENE = """
settings: {gravity: [0, 0]}
repositories: {coins: {type: number}}
prefabs: {spark: {tags: spark}}
entities:
  thing:
    transform: {position: [100, 100]}
    shape: {box: [40, 40]}
    destructible: {chunks: 4}
    sprite: {image: strip.png}
    animation: {size: [8, 8], clips: {idle: {frames: [0, 1, 2, 3], rate: 3}}}
    mover: {path: [[50, 0], [50, 80]], speed: 60, wait: 0.1}
    lifetime: 9
    explosive: {fuse: 8, on: []}
    emitter: {rate: 7, burst: 3, burst_every: 0.7}
    particles: {}
    repositories: {purse: {type: number}}
    rules:
      - {when: start, add: {coins.value: 1, purse.value: 1}}
      - {when: works/timer.rang, once: true, add: {coins.value: 10}}
      - {when: works/timer.rang, after: 1.1, add: {coins.value: 100}}
    subsystems:
      works:
        timer: {type: timer, interval: 0.4, repeat: true}
        rings: {type: counter, up: {from: timer.rang}}
        held: {type: latch, toggle: {from: timer.rang}}
        spawner: {type: spawner, prefab: spark, interval: 0.7}
        health: {type: health, damage: 1}
"""
WATCHED = [
    "coins.value",
    *(
        f"thing/{path}"
        for path in """
            transform.position.x transform.position.y mover.leg lifetime.seconds explosive.fuse
            animation.seconds emitter.emitted purse.value works/rings.count works/held.on
            works/timer.progress works/brood.total vitals.points
        """.split()  # noqa: SIM905
    ),
]
EDITS = {
    "the entity is made anew": ("chunks: 4", "chunks: 6"),
    "its shape": ("box: [40, 40]", "box: [50, 40]"),
    "its place": ("position: [100, 100]", "position: [300, 50]"),
    "a part is added": ("        health:", "        more: {type: compare}\n        health:"),
    "a leg that is still ahead": ("[50, 80]]", "[50, 200], [0, 200]]"),
    "a longer life": ("lifetime: 9", "lifetime: 20"),
    "a shorter fuse": ("fuse: 8", "fuse: 5"),
    "a rule is put first": ("    rules:\n", "    rules:\n      - {when: died, shake: 1}\n"),
    "a new start rule": ("    rules:", "    rules:\n      - {when: start, add: {coins.value: 7}}"),
    "a spent rule": ("once: true,", "once: true, shake: 2,"),
    "a waiting rule": ("coins.value: 100", "coins.value: 300"),
    "its wait": ("after: 1.1", "after: 1.4"),
    "a waiting rule is deleted": ("      - {when: works/timer.rang, after", "      # {after"),
}


@pytest.fixture(autouse=True)
def strip(tmp_path):
    picture = pygame.Surface((32, 8))
    picture.fill("red")
    pygame.image.save(picture, tmp_path / "strip.png")


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("ticks", [31, 70])
@pytest.mark.parametrize("edit", EDITS)
def test_a_reload_goes_on_as_a_fresh_load_would(load, write, edit, ticks):
    old, new = EDITS[edit]
    assert old in SCENE
    reloaded = load(SCENE)
    reloaded.step(ticks)
    fresh = load(SCENE.replace(old, new))
    reloaded.reload_scene()
    reloaded.step(130 - ticks)
    fresh.step(130)
    for path in WATCHED:
        assert reloaded.get(path) == pytest.approx(fresh.get(path), abs=1e-3), path
    assert len(reloaded.tagged("spark")) == len(fresh.tagged("spark"))


def test_a_shorter_interval_takes_effect_at_once(load, write):
    scene = """
        prefabs: {spark: {tags: spark}, round: {shape: {circle: 1}, body: {}}}
        entities:
          nest:
            transform: {}
            emitter: {burst: 3, burst_every: 60}
            particles: {lifetime: 9}
            subsystems:
              works:
                spawner: {type: spawner, prefab: spark, interval: 60}
                gun: {type: gun, projectile: round, reload: 60, ammo: 9, fire: true}
    """
    engine = load(scene)
    engine.step(5)
    write(scene.replace("60", "0.5"))
    engine.reload_scene()
    engine.step(35)
    assert len(engine.tagged("spark")) == 2
    assert (engine.get("nest/works/weapon.ammo"), engine.particles.count) == (7, 6)


def test_an_entity_that_is_deleted_from_the_file_is_no_event_of_the_game(load, write):
    vase = "  vase: {tags: target, rules: [{when: gone, add: {coins.value: 1}}]}\n"
    scene = (
        "repositories: {coins: {type: number}}\nentities:\n  urn: {tags: target}\n"
        "  judge: {subsystems: {a: {referee: {type: referee}}}}\n"
    )
    engine = load(scene + vase)
    engine.step(2)
    write(scene)
    engine.reload_scene()
    engine.step(2)
    assert (engine.get("coins.value"), engine.get("match.score")) == (0, 0)


def test_a_mover_that_is_deleted_leaves_its_body_at_rest(load, write):
    scene = "entities: {lift: {shape: {box: [9, 9]}, body: {type: kinematic}, %s}}"
    engine = load(scene % "mover: {path: [[500, 0]]}")
    engine.step(10)
    write(scene % "")
    engine.reload_scene()
    place = engine.get("lift/transform.position")
    engine.step(10)
    assert engine.get("lift/transform.position") == place


def test_a_plugin_keeps_its_progress_with_a_reloading_hook(load, write):
    @dataclass
    class Rust:
        depth: float = sk.state(0.0)

    def rust(app):
        def keep_depth(_, before):
            depth = before.depth
            return lambda after: setattr(after, "depth", depth)

        app.register_component("rust", Rust)
        app.watch(Rust, reloading=keep_depth)

    scene = "entities: {pipe: {shape: {box: [40, 9]}, destructible: {chunks: %d}, rust: {}}}"
    engine = load(scene % 4, [rust])
    before = engine.component(engine.entity("pipe"), Rust)
    before.depth = 3
    write(scene % 6)
    engine.reload_scene()
    after = engine.component(engine.entity("pipe"), Rust)
    assert (after is not before, after.depth) == (True, 3)


def test_every_component_with_progress_keeps_it(engine):
    """The others' state is derived from the description, or is damage, which a reset mends."""
    catalog = core_of(engine).catalog
    keeping = {watch.cls for watch in catalog.watches if watch.reloading}
    forgetful = {
        entry.name
        for entry in catalog.components
        if entry.cls.__module__.startswith("shardkit") and entry.cls not in keeping
        for field in record_of(entry.cls).fields.values()
        if field.declaration.role == Role.STATE
    }
    derived = {"body", "collider", "joint", "tile_grid"}
    damage = {"destructible", "piece", "tile", "drop"}
    never_described = {"waiting_rule", "rule_backlog", "walls", "alight"}
    assert forgetful == derived | damage | never_described
