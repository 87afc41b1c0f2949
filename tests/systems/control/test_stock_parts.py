import ast

import pygame
import pytest
from props import ball, ground, heard

import shardkit
from shardkit import (
    Camera,
    CollisionBeginEvent,
    DeathEvent,
    Engine,
    HurtEvent,
    SceneError,
    TriggerEvent,
)


def key(engine, code, down=True):
    return engine.process_event(
        pygame.event.Event(pygame.KEYDOWN if down else pygame.KEYUP, key=code)
    )


def with_parts(engine, parts, **components):
    return engine.spawn(name="a", subsystems={"s": parts}, **components)


def test_stock_parts_import_only_what_a_game_can(repository):
    for path in (repository / "systems" / "control").glob("*.py"):
        imports = [
            n for n in ast.walk(ast.parse(path.read_text())) if isinstance(n, ast.ImportFrom)
        ]
        names = {alias.name for node in imports if node.level > 1 for alias in node.names}
        assert names - set(shardkit.__all__) == set(), path.name


def test_keys_become_buttons_taps_and_axes(engine):
    bindings = {
        "buttons": {"fire": ["SPACE", "f"]},
        "taps": {"jump": "w"},
        "axes": {"x": ["a", "d"]},
    }
    with_parts(engine, {"keys": {"type": "keyboard", **bindings}})

    def outputs():
        engine.step()
        return [engine.get(f"a/s/keys.{port}") for port in ("fire", "jump", "x", "active")]

    assert [key(engine, code) for code in (pygame.K_SPACE, pygame.K_w, pygame.K_a, pygame.K_q)] == [
        True,
        True,
        True,
        False,
    ]
    key(engine, pygame.K_SPACE, down=False)
    assert outputs() == [True, True, -1, True]
    assert outputs() == [False, False, -1, True]
    snapshot = engine.snapshot()
    for code in (pygame.K_a, pygame.K_w):
        key(engine, code, down=False)
    engine.restore(snapshot)
    assert outputs() == [False, False, 0, False]
    with pytest.raises(SceneError, match="unknown key 'spcae'; did you mean 'space'"):
        engine.set("a/s/keys.buttons", {"fire": "spcae"})


def test_the_mouse_aims_through_the_camera(engine):
    with_parts(engine, {"mouse": {"type": "mouse"}}, transform={"position": (100, 0)})
    camera = Camera(zoom=2)
    engine.draw(pygame.Surface((400, 400)), camera)
    click = pygame.event.Event(pygame.MOUSEBUTTONDOWN, button=1, pos=camera.to_screen((150, 50)))
    assert engine.process_event(click)
    engine.step()
    assert [engine.get(f"a/s/mouse.{port}") for port in ("position", "aim", "left", "clicked")] == [
        (150, 50),
        45,
        True,
        True,
    ]


@pytest.mark.parametrize("high_arc", [False, True])
@pytest.mark.parametrize("drift", [0, -70])
def test_a_gunner_hits_the_nearest_tagged_target(engine, high_arc, drift):
    engine.define("prefabs", {"shot": {"shape": {"circle": 3}, "body": {}}})
    for x in (900, 600):
        body = {"type": "kinematic", "velocity": (drift, 0)}
        target = engine.spawn(
            tags="foe", transform={"position": (x, -80)}, shape={"circle": 14}, body=body
        )
    gun = {
        "type": "gun",
        "projectile": "shot",
        "ammo": 1,
        "aim": {"from": "eye.aim"},
        "fire": {"from": "eye.fire"},
    }
    with_parts(
        engine,
        {"eye": {"type": "gunner", "tag": "foe", "high_arc": high_arc}, "gun": gun},
        transform={},
    )
    hits = heard(engine, CollisionBeginEvent)
    engine.step(170)
    assert hits[0].a == target
    engine.set("a/s/eye.range", 50)
    engine.step()
    assert (engine.get("a/s/eye.active"), engine.get("a/s/gun.fire")) == (False, False)


def test_guns_share_a_teams_armoury(load):
    engine = load("""
        prefabs:
          shot: {body: {}}
          tank:
            transform: {}
            subsystems:
              s:
                gun: {type: gun, projectile: shot, ammo: 1, reload: 0, fire: true,
                      armoury: red/stores}
        entities:
          one: {prefab: tank}
          two: {prefab: tank}
          red: {repositories: {stores: {type: armoury, ammo: 5}}}
    """)
    engine.step(20)
    assert [engine.get(f"{tank}/s/weapon.shots") for tank in ("one", "two")] == [4, 3]
    assert engine.get("red/stores.ammo") == 0


def cart(engine, pilot, up=1):
    wheel = {"shape": {"circle": 14}, "body": {"friction": 1}, "joint": {"b": ".."}}
    wheels = {
        name: {**wheel, "transform": {"position": (x, 14 * up)}}
        for name, x in (("f", 30), ("b", -30))
    }
    parts = {"pilot": pilot, "drive": {"type": "drive", "command": {"from": "pilot.command"}}}
    engine.spawn(
        transform={"position": (0, 78 * up)},
        shape={"box": (20_000, 100)},
        body={"type": "static", "friction": 1},
    )
    with_parts(engine, parts, shape={"box": (80, 16)}, body={"mass": 6}, children=wheels)


@pytest.mark.parametrize(("goal", "up"), [(1200, 1), (-1200, 1), (1200, -1)])
def test_a_wheeled_drive_goes_through_its_gears_and_stops_at_its_goal(goal, up):
    engine = Engine(settings={"gravity": (0, 900 * up)})
    cart(engine, {"type": "move_to", "position": (goal, 0)}, up)
    gears = []
    engine.observe("a/s/drivetrain.gear", lambda change: gears.append(change.value))
    engine.step(150)
    assert abs(engine.get("a/s/drivetrain.speed")) == pytest.approx(300, rel=0.05)
    engine.step(350)
    assert gears == [2, 3, 2, 1]
    assert engine.get("a/transform.position.x") == pytest.approx(goal, abs=15)
    assert (engine.get("a/s/pilot.arrived"), engine.get("a/s/drivetrain.destination")) == (
        True,
        (goal, 0),
    )


def test_a_route_waits_at_each_point_and_comes_back(engine):
    cart(
        engine,
        {
            "type": "move_along_route",
            "points": [(0, 0), (200, 0), (400, 0)],
            "then": "return",
            "wait": 0.5,
        },
    )
    stops = []
    engine.observe(
        "a/s/drivetrain.waypoint", lambda _: stops.append(engine.get("a/transform.position.x"))
    )
    engine.step(620)
    assert stops[:5] == pytest.approx([0, 200, 400, 200, 0], abs=15)


def test_a_drive_with_no_wheels_steers_round_a_route_seen_from_above(weightless):
    pilot = {"type": "move_along_route", "points": [(400, 0), (400, 400), (0, 400), (-30, 330)]}
    parts = {"pilot": pilot, "drive": {"type": "drive", "command": {"from": "pilot.command"}}}
    with_parts(weightless, parts, shape={"box": (40, 20)}, body={})
    weightless.step(900)
    assert weightless.get("a/s/pilot.arrived")
    assert weightless.get("a/transform.position") == pytest.approx((-30, 330), abs=15)
    assert weightless.get("a/s/drivetrain.distance") > 1200


def test_a_thruster_pushes_until_its_fuel_is_gone(weightless):
    rocket = {"type": "thruster", "force": 100, "direction": 0, "fuel": 0.51, "throttle": 0.5}
    with_parts(weightless, {"rocket": rocket}, transform={"angle": 90}, body={"mass": 2})
    weightless.step(100)
    assert weightless.get("a/body.velocity") == pytest.approx((0, 25.5))
    assert not weightless.get("a/s/rocket.burning")


def test_a_joint_motor_turns_at_a_speed_or_to_an_angle(engine):
    with_parts(
        engine,
        {"motor": {"type": "joint_motor", "throttle": 0.5}},
        shape={"box": (80, 8)},
        body={},
        joint={"at": (-40, 0)},
    )
    engine.step(61)
    assert engine.get("a/transform.angle") == pytest.approx(45, abs=0.5)
    engine.set("a/s/motor.goal", -30)
    engine.step(120)
    assert engine.get("a/s/motor.angle") == pytest.approx(-30, abs=0.5)


@pytest.mark.parametrize(("repeat", "expected"), [(True, [15, 30, 45]), (False, [15])])
def test_a_timer_rings_on_time(engine, repeat, expected):
    with_parts(engine, {"timer": {"type": "timer", "interval": 0.25, "repeat": repeat}})
    rings = []
    engine.observe("a/s/timer.rang", lambda change: change.value and rings.append(engine.tick))
    engine.step(50)
    assert (rings, engine.get("a/s/timer.done")) == (expected, True)


def test_a_trigger_zone_hurts_until_death(engine):
    ground(engine)
    zone = {"type": "trigger_zone", "tag": "hero"}
    pit = with_parts(
        engine,
        {"zone": zone},
        transform={"position": (0, 480)},
        shape={"box": (90, 90)},
        body={"type": "static", "sensor": True},
    )
    health = {"type": "health", "maximum": 2, "despawn": True, "damage": {"from": "a/s/zone.count"}}
    hero = ball(engine, (0, 400), name="hero", tags="hero", subsystems={"life": {"health": health}})
    ball(engine, (20, 400))
    visits, deaths = heard(engine, TriggerEvent), heard(engine, DeathEvent)
    engine.step(76)
    assert engine.get("hero/vitals.fraction") == pytest.approx(0.5, abs=0.02)
    for _ in range(2):
        engine.emit(HurtEvent(hero, 5, by=pit))
    engine.step(3)
    assert deaths == [DeathEvent(hero, pit)]
    assert visits == [TriggerEvent(pit, hero, True), TriggerEvent(pit, hero, False)]


def test_a_spawner_keeps_to_its_limits(weightless):
    weightless.define("prefabs", {"bee": {"tags": "bee"}})
    spawner = {
        "type": "spawner",
        "prefab": "bee",
        "interval": 0.1,
        "limit": 3,
        "max_alive": 2,
        "at": (5, 0),
        "velocity": (60, 0),
    }
    with_parts(weightless, {"hive": spawner}, transform={"angle": 90})
    weightless.step(30)
    first, second = weightless.tagged("bee")
    assert [weightless.get(f"{bee}/transform.position.y") for bee in (first, second)] == [35, 29]
    weightless.despawn_all([first, second])
    weightless.step(30)
    assert len(weightless.tagged("bee")) == 1
