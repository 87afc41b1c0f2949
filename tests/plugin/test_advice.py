"""What is accepted has an effect, or the user is told why not, once."""

import contextlib
import warnings
from dataclasses import dataclass

import numpy as np
import pygame
import pymunk
import pytest

import shardkit as sk
from shardkit.cli import main
from shardkit.ecs.app import core_of
from shardkit.psr import Role, record_of
from shardkit.systems.fracture import build_asset


@contextlib.contextmanager
def told():
    """Gives a list that holds the text of each warning at the end of the block."""
    messages = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield messages
    messages += [str(warning.message) for warning in caught]


def picture():
    surface = pygame.Surface((12, 8), pygame.SRCALPHA)
    surface.fill("red")
    surface.fill("blue", (0, 0, 4, 3))
    surface.fill("green", (7, 5, 2, 2))
    return surface


def outcome(keys):
    """What a player could see of a short run of one entity, and what the user was told."""
    with told() as messages, sk.Engine() as engine:
        thing = engine.spawn(name="thing", **keys)
        if "destructible" in keys:
            engine.destruction.shatter(thing, 100)
        engine.step(20)
        screen = pygame.Surface((240, 240))
        engine.draw(screen, (-120, -80))
        poses = [(*place.position, place.angle) for _, place in engine.query(sk.Transform)]
    return (pygame.image.tobytes(screen, "RGB"), np.round(poses, 6).tolist()), messages


SWING = {"shape": {"box": [30, 6]}, "body": {"velocity": [60, -500], "angular_velocity": 300}}
SLAB = {"shape": {"box": [60, 40]}}
SPRAY = {"emitter": {"rate": 300, "velocity_spread": [90, 90]}}
CHOICES = {
    "joint": (
        SWING,
        [{"type": name, "at": [5, -40]} for name in ("pivot", "pin", "slide", "spring", "weld")],
        {
            "length": 15,
            "min_length": 38,
            "stiffness": 20,
            "damping": 0.1,
            "limits": [-1, 1],
            "motor_speed": 90,
            "motor_torque": 1e4,
            "break_torque": 1e-3,
        },
    ),
    "destructible": (
        SLAB,
        [{"pattern": name} for name in ("voronoi", "radial", "bricks", "grid", "slices")]
        + [{"pattern": "splinters"}, {"sites": [[-9, 0], [9, 3]]}],
        {
            "sites": [[0, 9], [3, -9], [20, 0]],
            "clusters": 2,
            "center": [15, 5],
            "angle": 30,
            "jitter": 1,
            "seed": 5,
            "chunks": 30,
        },
    ),
    "emitter": (
        {},
        [{"shape": name, "rate": 300} for name in ("point", "disc", "line", "box")],
        {"radius": 50, "size": [70, 70], "points": [[0, 0], [50, 0], [0, 50]], "burst_every": 0.1},
    ),
    "particles": (
        SPRAY,
        [{"draw": name} for name in ("points", "streaks", "discs", "puffs", "squares")],
        {"image": picture(), "sizes": [12], "size_spread": 0.9, "pick_color": True},
    ),
    "sprite": (
        SLAB,
        [{"color": "red"}, {"image": picture()}],
        {
            "scale": 3,
            "flip_x": True,
            "flip_y": True,
            "color_key": "blue",
            "region": [1, 1, 5, 5],
            "tint": "grey",
            "tile": True,
        },
    ),
    "text": (
        {"transform": {}},
        [{"words": "{}", "value": 1}, {"words": "hi"}, {"words": "hi", "anchor": "top"}],
        {"value": 2, "decimals": 2, "align": "left"},
    ),
    "body": (
        SLAB,
        [{"type": name} for name in ("dynamic", "static", "kinematic")],
        {"velocity": [50, 0], "angular_velocity": 90},
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("component", CHOICES)
def test_a_field_has_an_effect_or_else_is_pointed_out(component):
    others, bases, values = CHOICES[component]
    for base in bases:
        plain, messages = outcome(others | {component: base})
        assert not messages
        for field, value in values.items():
            changed, messages = outcome(others | {component: base | {field: value}})
            about_it = [text for text in messages if f"thing.{component}.{field}: has no" in text]
            assert len(about_it) == (changed == plain), (base, field, messages)


BALL = "shape: {circle: 5}, body: {}"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("shape: {circle: 5}, body: {type: static, mass: 3}", "body.mass: has no effect with"),
        ("shape: {circle: 5}, body: {sensor: true, friction: 1}", "on a sensor"),
        ("shape: {circle: 5, tolerance: 3}", "shape.tolerance"),
        ("sprite: {color: red}", "without a `shape`"),
        ("text: Hello", "with nowhere to be drawn"),
        ("bar: {value: {from: score.value}}", "with nowhere to be drawn"),
        (BALL + ", joint: {collide: true}", "without `b`"),
        (BALL + ", joint: {length: {from: score.value}}", "joint.length"),
        (BALL + ", mover: {speed: 3}", "without `path`"),
        (BALL + ", destructible: {islands: crumble}", "give it an `anchor`"),
        (BALL + ", destructible: {rubble: {fade: 2}}", "rubble.fade: has no effect without `life"),
        (BALL + ", destructible: {regions: [{circle: 2, joint_at: [0, 0]}]}", "0.joint_at"),
        (BALL + ", explosive: {material: dirt}", "without `fill`"),
        ("explosive: {on: contact}", "without a `body`"),
        (BALL + ", explosive: {on: broken}", "never breaks or dies"),
        ("text: {words: '{}', value: 3}", "with nowhere to be drawn"),
        ("transform: {}, sights: {}", "without a `gun`"),
        ("shape: {circle: 5}, body: {type: static, sensor: true, one_way: true}", "on a sensor"),
        ("shape: {circle: 5}, destructible: {anchor: top}, mover: {path: [[9, 0]]}", "holds it"),
        ("body: {type: static}, subsystems: {a: {legs: {type: walker}}}", "not dynamic"),
        (BALL + ", rules: [{when: touched, set: {other/bdy.mass: 2}}]", "did you mean 'body'?"),
        (BALL + ", drop: {prefab: coin}", "never destroyed"),
        ("rules: [{when: touched, shake: 1}]", "`touched` never happens without a `body`"),
        ("rules: [{when: split, shake: 1}]", "without a `destructible`"),
        ("rules: [{when: died, shake: 1}]", "without a `health`"),
        ("rules: [{when: won, shake: 1}]", "without a `referee`"),
        ("rules: [{when: start, once: true}]", "no action"),
        ("rules: [{when: gone, respawn: .}]", "rules.0.respawn: has no effect on an entity that"),
        ("rules: [{when: start, shatter: .}]", "what cannot break"),
        (BALL + ", rules: [{when: touched, by: player, shake: 1}]", "did you mean 'Player'?"),
        (BALL + ", rules: [{when: touched, by: hero, shake: 1}]", "give the thing `tags: hero`"),
        (BALL + ", destructible: {damaged_by: bulet}", "did you mean 'bullet'?"),
        (BALL + ", subsystems: {a: {eye: {type: gunner, tag: Palyer}}}", "mean 'Player'?"),
        (BALL + ", subsystems: {a: {eye: {type: trigger_zone, tag: Players}}}", "mean 'Player'?"),
    ],
)
def test_what_can_have_no_effect_is_told_once_with_its_line(load, keys, message):
    with told() as messages:
        engine = load(f"""
            repositories: {{score: {{type: number}}}}
            prefabs:
              coin: {{tags: bullet}}
              odd: {{{keys}}}
            entities: {{hero: {{tags: Player}}, one: {{prefab: odd}}, two: {{prefab: odd}}}}
        """)
        engine.step(2)
        engine.reload_scene()
        engine.step(2)
    (text,) = messages
    assert message in text
    assert "scene.yaml:4:" in text


def test_what_may_yet_have_an_effect_passes_in_silence(load):
    engine = load("""
        include: props
        repositories: {power: {type: number}}
        prefabs:
          slab: {shape: {box: [30, 30]}, destructible: {clusters: 2}}
        entities:
          tiles: {prefab: slab, destructible: {pattern: grid}}
          post: {prefab: ball, body: {type: static}, tags: [team_a, enemy1]}
          mill: {prefab: ball, joint: {motor_speed: 90, motor_torque: {from: power.value}}}
          coin:
            prefab: ball
            rules: [{when: touched, by: ghost, shake: 1}, {when: hit, by: team_b, shake: 1},
                    {when: parted, by: enemy2, shake: 1}]
    """)
    wheel = engine.spawn("ball", joint={})
    joint = engine.component(wheel, sk.Joint)
    joint.motor_speed = 90
    joint.motor_torque = 1e5
    engine.destruction.explode((0, 0), 50, only="late")
    engine.set_tags(wheel, ["late"])
    engine.step()
    engine.despawn(wheel)
    engine.destruction.explode((0, 0), 50, only="late")
    engine.step(130)
    assert engine.tick == 131


TANK = """
entities:
  crate: {tags: wood, shape: {box: [40, 40]}, destructible: {}}
  wall: {shape: {box: [9, 9]}, body: {type: static}, rules: [{when: hit, shatter: door}]}
  door: {shape: {box: [9, 9]}, body: {}, joint: {}}
  tank:
    transform: {position: [500, 0]}
    subsystems:
      arms:
        timer: {type: timer}
        gun: {type: cutter, fire: {from: timer.rang}}
"""


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda e: e.destruction.explode((0, 0), 50, only="crat"), "did you mean 'crate'?"),
        (lambda e: e.destruction.carve((0, 0), 5, only="Wood"), "did you mean 'wood'?"),
        (lambda e: e.on(sk.SplitEvent, print, tag="woood"), "did you mean 'wood'?"),
        (lambda e: e.set("door/joint.length", 5), "door/joint.length: has no effect with `type"),
        (lambda e: setattr(e.component(e.entity("door"), sk.Joint), "damping", 1), "spring"),
        (lambda e: e.set("tank/arms/gun.ammo", 5), "set `weapon.ammo`"),
        (lambda e: e.set("tank/arms/gun.fire", True), "follows a link"),
        (lambda e: e.set("tank/arms/timer.rang", True), "is an output"),
        (lambda e: e.component(e.entity("wall"), sk.Body).apply_impulse((9, 0)), "static body"),
        (lambda e: e.spawn(emitter={"radius": 3}), "it is for `shape` disc"),
        (lambda e: setattr(e, "gravity", (0, 0)), "set engine.settings.gravity"),
        (lambda e: setattr(e, "timescale", 2), "did you mean engine.time_scale?"),
        (lambda e: setattr(e.settings, "wrap", True), "without `bounds`"),
    ],
)
def test_a_call_that_can_have_no_effect_is_told_once(load, call, message):
    engine = load(TANK.replace(", rules: [{when: hit, shatter: door}]", ""))
    with told() as messages:
        for _ in range(2):
            call(engine)
            engine.step()
    (text,) = messages
    assert message in text


def test_a_rule_that_shatters_what_cannot_break_says_so(load):
    engine = load(TANK)
    with pytest.warns(RuntimeWarning, match="cannot shatter 'door'"):
        engine.emit(sk.HurtEvent(engine.entity("wall"), 1))


def test_a_borrowed_space_says_that_it_keeps_its_gravity(load):
    with told() as messages:
        engine = load("settings: {gravity: [0, 50]}", space=pymunk.Space())
        engine.step(2)
    assert messages == ["settings.gravity: has no effect on a borrowed Space; set `space.gravity`"]


def test_the_toolkit_points_out_a_field_of_another_pattern():
    with pytest.warns(RuntimeWarning, match="center: has no effect with the pattern grid"):
        build_asset([(0, 0), (9, 0), (0, 9)], pattern="grid", center=(1, 1))


def test_check_names_every_tag_that_nothing_has(write, capsys):
    scene = "entities: {a: {%s, rules: [{when: touched, by: ghost, shake: 1}]}}" % BALL  # noqa: UP031
    with warnings.catch_warnings():
        warnings.simplefilter("always")
        assert main(["check", str(write(scene))]) == 0
    assert "a.rules.0.by: nothing has the tag 'ghost'" in capsys.readouterr().err


def test_every_stock_object_refuses_a_mistyped_field(engine):
    catalog = core_of(sk.Engine()).catalog
    entries = [*catalog.components, *catalog.parts, *catalog.repositories]
    things = [object.__new__(entry.cls) for entry in entries]
    things += [sk.Camera(), engine.physics, engine.destruction, engine.particles]
    for thing in (*things, engine.renderer, engine.audio):
        with pytest.raises(sk.SceneError, match="unknown field 'no_such_field'"):
            thing.no_such_field = 1
    for entry, thing in zip(entries, things, strict=False):
        for name, field in record_of(entry.cls).fields.items():
            if field.declaration.role is Role.PARAMETER and len(name) > 4:
                with pytest.raises(sk.SceneError, match=f"did you mean '{name}'"):
                    setattr(thing, name + name[-1], 1)


def test_a_games_subclass_and_the_engine_take_attributes_of_the_games(engine):
    class Spray(sk.Emitter):
        pass

    spray = Spray()
    spray.nozzle = engine.score = 3
    assert spray.nozzle == engine.score


def test_a_setting_is_checked_when_it_is_assigned(engine):
    with pytest.raises(sk.SceneError, match="tick_rate: .*at least 1"):
        engine.settings.tick_rate = 0
    assert engine.settings.tick_rate == 60


def test_a_filter_of_the_wrong_type_is_refused(engine):
    with pytest.raises(sk.SceneError, match=r"entity\(name\) gives"):
        engine.on(sk.SplitEvent, print, entity="crate")
    with pytest.raises(sk.SceneError, match="one tag"):
        engine.on(sk.SplitEvent, print, tag=["a", "b"])


def test_one_of_takes_only_fields(engine):
    @dataclass
    class Fuel:
        coal: float | None = None

    with pytest.raises(sk.ShardkitError, match="did you mean 'coal'"):
        engine.register_component("fuel", Fuel, one_of=("cole",))


@pytest.mark.parametrize("options", [{}, {"slots": True}, {"frozen": True}])
def test_post_events_takes_any_event_class(engine, options):
    @dataclass(**options)
    class Pickup:
        amount: int
        type: str = "coin"

    pygame.display.init()
    number = engine.post_events(Pickup)
    engine.emit(Pickup(3))
    (posted,) = pygame.event.get(number)
    assert (posted.amount, posted.event.type) == (3, "coin")


@pytest.mark.parametrize(
    ("keys", "later"),
    [
        ("body: {type: static, mass: 3}", "body.type: dynamic"),
        ("body: {sensor: true, friction: 1}", "body.sensor: false"),
        ("mover: {speed: 3}", "mover.path: [[9, 0]]"),
        ("particles: {}, emitter: {radius: 9}", "emitter.shape: disc"),
    ],
)
def test_a_field_that_a_rule_will_give_its_effect_is_not_pointed_out(load, keys, later):
    rules = f"[{{when: start, after: 1, set: {{{later}}}}}]"
    with told() as messages:
        load(f"entities: {{rock: {{shape: {{circle: 5}}, {keys}, rules: {rules}}}}}").step(2)
    assert not messages
