import math

import pytest
from props import ball, block, ground, heard

from shardkit import DeathEvent, Engine, ExplosionEvent


def explosions(engine):
    found = []
    engine.on(ExplosionEvent, lambda event: found.append((engine.tick, event.by)))
    return found


def test_a_shell_ignores_its_shooter_at_first_and_goes_off_once_on_contact(engine):
    land, bangs = (
        block(engine, (0, 550), (900, 100), material="dirt", anchor="bottom", strength=99),
        explosions(engine),
    )
    shooter = engine.spawn(
        transform={"position": (0, 300)}, shape={"box": (40, 40)}, body={"type": "static"}
    )
    shell = ball(engine, (24, 300), (100, 0), mass=0.1, explosive={"shooter": shooter, "carve": 30})
    engine.step(60)
    assert (bangs, engine.exists(shell)) == ([(pytest.approx(42, abs=2), shooter)], False)
    assert engine.physics.collider(land).area == pytest.approx(90_000 - math.pi * 450, rel=0.005)


def test_a_fuse_ignores_contact_and_kegs_chain(engine):
    ground(engine)
    bangs, thrower = explosions(engine), engine.spawn()
    ball(engine, (0, 480), explosive={"fuse": 0.5, "shooter": thrower})
    for x in (40, 120, 200, 900):
        engine.spawn(
            transform={"position": (x, 480)},
            shape={"box": (20, 40)},
            destructible={"chunks": 4, "strength": 50},
            explosive={"radius": 110, "impulse": 0},
        )
    engine.step(90)
    assert bangs == [(30, thrower), (38, thrower), (46, thrower), (54, thrower)]


def test_fireballs_that_overlap_share_their_puffs():
    def puffs(*xs):
        engine = Engine(settings={"gravity": (0, 0)})
        for x in xs:
            ball(engine, (x, 0), explosive={"fuse": 0.01, "radius": 80, "impulse": 0})
        engine.step(3)
        return engine.particles.count

    assert puffs(0, 900) == 2 * puffs(0) > 0
    assert puffs(0, 40) == 1.5 * puffs(0)


@pytest.mark.parametrize("how", [lambda d, e: d.shatter(e), lambda d, _: d.carve((0, 0), 99)])
def test_what_is_destroyed_explodes_and_drops_once(weightless, how):
    weightless.define("prefabs", {"coin": {"tags": "coin", "body": {}}})
    bangs, keg = (
        explosions(weightless),
        weightless.spawn(
            shape={"box": (30, 30)},
            destructible={},
            explosive={"impulse": 0},
            drop={"prefab": "coin", "count": 3, "speed": 60},
        ),
    )
    how(weightless.destruction, keg)
    weightless.step(61)
    assert len(bangs) == 1
    assert [
        weightless.get(f"{coin}/transform.position").length for coin in weightless.tagged("coin")
    ] == pytest.approx([60] * 3, abs=15)


def person(engine, at, **parts):
    parts = {name: {"type": name, **fields} for name, fields in parts.items()}
    return engine.spawn(
        transform={"position": at},
        shape={"capsule": (20, 40)},
        body={"mass": 2},
        subsystems={"s": parts},
    )


def test_blasts_and_falls_hurt_and_name_who_did_it(engine):
    ground(engine)
    bomber, deaths = engine.spawn(), heard(engine, DeathEvent)
    near, far = (person(engine, (x, 480), health={}) for x in (0, 72.5))
    hopper, faller = person(engine, (500, 330), health={}), person(engine, (700, 30), health={})
    engine.destruction.explode((0, 480), 100, by=bomber)
    engine.step(90)
    assert [engine.get(f"{e}/vitals.points") for e in (near, far, hopper, faller)] == pytest.approx(
        [0, 50, 100, 50], abs=3
    )
    assert (deaths, engine.get(f"{far}/vitals.hurt_by")) == ([DeathEvent(near, bomber)], bomber)


@pytest.mark.parametrize("up", [1, -1])
def test_a_walker_runs_stops_and_jumps_its_height_once_a_press(up):
    engine = Engine(settings={"gravity": (0, 900 * up)})
    engine.spawn(
        transform={"position": (0, 70 * up)}, shape={"box": (9000, 100)}, body={"type": "static"}
    )
    hero = person(engine, (0, 0), walker={"move": 1})
    engine.step(30)
    assert (engine.get(f"{hero}/body.velocity.x"), engine.get(f"{hero}/s/walker.grounded")) == (
        pytest.approx(220),
        True,
    )
    engine.set(f"{hero}/s/walker.move", 0)
    engine.set(f"{hero}/s/walker.jump", True)
    heights = [
        -up * engine.get(f"{hero}/transform.position.y") for _ in range(120) if not engine.step()
    ]
    assert (max(heights), max(heights[60:])) == pytest.approx((80, 0), abs=2)
    assert (
        engine.get(f"{hero}/body.velocity").length < 0.1,
        engine.get(f"{hero}/transform.angle"),
    ) == (True, 0)


@pytest.mark.parametrize(("degrees", "climbs"), [(25, True), (45, True), (65, False)])
def test_a_walker_climbs_and_stands_on_a_slope_unless_it_is_too_steep(engine, degrees, climbs):
    ground(engine, top=20)
    rise = 900 * math.tan(math.radians(degrees))
    engine.spawn(
        shape={"polygon": [(30, 20), (930, 20), (930, 20 - rise)]}, body={"type": "static"}
    )
    hero = person(engine, (0, 0), walker={"move": 1})
    engine.step(120)
    assert (engine.get(f"{hero}/transform.position.y") < -100) == climbs
    engine.set(f"{hero}/s/walker.move", 0)
    engine.step(40)
    there = engine.get(f"{hero}/transform.position")
    engine.step(120)
    assert engine.get(f"{hero}/transform.position") == pytest.approx(there, abs=1)


@pytest.mark.parametrize(("gravity", "jump_height"), [(0, 80), (900, 0)])
def test_a_walker_that_would_get_no_lift_spends_no_jump(gravity, jump_height):
    engine = Engine(settings={"gravity": (0, gravity)})
    ground(engine, top=19.95)
    hero = person(engine, (0, 0), walker={"jump_height": jump_height})
    engine.step(5)
    engine.set(f"{hero}/s/walker.jump", True)
    for _ in range(3):
        engine.step()
        assert engine.get(f"{hero}/s/walker.grounded")
        assert engine.get(f"{hero}/s/walker.motion") == "idle"
