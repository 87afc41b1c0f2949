"""Flowing water, held against theory and against the law that none is made or lost."""

import math
import random

import numpy as np
import pygame
import pytest

import shardkit as sk
from shardkit import Engine, SceneError


def basin(*walls, rate=60, width=1000, **settings):
    """Returns a floor at y = 0, from x = 0 on, between two high walls."""
    engine = Engine(settings={"tick_rate": rate, **settings})
    engine.particles.enabled = False
    engine.add_walls([(-50, -900, 50, 950), (0, 0, width, 50), (width, -900, 50, 950), *walls])
    return engine


def fill(engine, left, top, width, height):
    middle = {"position": (left + width / 2, top + height / 2)}
    return engine.spawn(transform=middle, shape={"box": (width, height)}, water={"flows": True})


def run(engine, seconds):
    engine.step(round(seconds * engine.settings.tick_rate))


def level(engine, x, floor=0):
    return engine.water.depth((x, floor - 1e-3))


def is_calm(engine):
    return engine.get("shardkit_flood.calm_for") >= 1.5


def test_a_dam_break_follows_ritter_at_any_tick_rate():
    profiles = []
    xs = np.arange(1204, 3000, 8)
    for rate in (30, 60, 120):
        engine = basin(rate=rate, width=4000)
        fill(engine, 0, -200, 2000, 200)
        run(engine, 1)
        profiles.append([level(engine, x) for x in xs])
    wave = math.sqrt(900 * 200)
    exact = (2 * wave - (xs - 2000)).clip(0, 3 * wave) ** 2 / (9 * 900)
    assert profiles[0] == pytest.approx(profiles[1]) == profiles[2]
    assert np.interp(2000, xs, profiles[0]) == pytest.approx(200 * 4 / 9, rel=0.04)
    assert abs(profiles[0] - exact).max() < 12
    assert xs[np.flatnonzero(profiles[0]).max()] - 2000 > 1.3 * wave


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("seed", range(5))
def test_joined_vessels_find_one_level_through_a_tunnel(seed):
    chance = random.Random(seed)
    length, bore = chance.randrange(16, 300, 8), chance.randrange(16, 60)
    engine = basin(
        (240, -900, length, 900 - bore), width=480 + length, rate=chance.choice([30, 60])
    )
    fill(engine, 0, -400, 240, 400)
    run(engine, 40)
    expected = (240 * 400 - length * bore) / 480
    assert [level(engine, x) for x in (100, 380 + length)] == pytest.approx([expected] * 2, abs=3.5)
    assert level(engine, 100) == pytest.approx(level(engine, 380 + length), abs=1)
    assert engine.water.area == pytest.approx(240 * 400, rel=1e-9)
    assert is_calm(engine)


@pytest.mark.parametrize("thickness", [1, 3, 7, 30])
@pytest.mark.parametrize("x", [300, 303, 305])
def test_a_wall_of_any_thickness_holds(x, thickness):
    engine = basin((x, -300, thickness, 300))
    engine.water.pour((100, -50), 40_000)
    run(engine, 4)
    assert level(engine, 150) > 80
    assert not any(level(engine, beyond) for beyond in range(x + thickness + 8, 1000, 8))


def test_it_drains_through_a_hole_into_a_cave_and_then_out_of_the_world():
    engine = basin(width=400)
    shelf = {"material": "stone", "anchor": ["left", "right"], "islands": "stay"}
    engine.spawn(transform={"position": (200, -200)}, shape={"box": (400, 20)}, destructible=shelf)
    fill(engine, 0, -310, 400, 100)
    run(engine, 2)
    assert is_calm(engine)
    assert not level(engine, 100)
    engine.destruction.carve((200, -200), 18)
    run(engine, 25)
    assert level(engine, 100, -210) < 2
    assert level(engine, 100) > 97
    assert engine.water.area == pytest.approx(40_000, rel=1e-9)
    engine.despawn(engine.entities()[0])
    run(engine, 30)
    assert engine.water.area < 800


def test_it_runs_over_a_long_plain_and_is_lost_only_out_of_the_bounds():
    engine = basin(width=9000, bounds=(-100, -1000, 3000, 100))
    fill(engine, 0, -300, 400, 300)
    run(engine, 2.5)
    assert level(engine, 1500)
    assert engine.water.area == pytest.approx(120_000, rel=1e-9)
    run(engine, 8)
    assert engine.water.area < 80_000
    assert not level(engine, 3100)


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("seed", range(12))
def test_none_is_made_or_lost_however_the_ground_changes(seed):
    chance = random.Random(seed)
    engine = basin(width=800, rate=chance.choice([30, 50, 60, 120]))
    hills = [(x, chance.uniform(-300, -100)) for x in range(0, 801, 50)]
    soil = {
        "material": "dirt",
        "anchor": "bottom",
        "islands": chance.choice(["stay", "drop", "crumble"]),
    }
    ground = engine.spawn(shape={"polygon": [*hills, (800, 0), (0, 0)]}, destructible=soil)
    fill(engine, chance.uniform(0, 400), -420, 333, 250)
    area = engine.water.area
    engine.step()
    for _ in range(25):
        at = chance.uniform(0, 800), chance.uniform(-300, -20)
        action = chance.random()
        if action < 0.6:
            engine.destruction.carve(at, chance.uniform(8, 60))
        elif action < 0.8:
            engine.destruction.fill({"circle": chance.uniform(8, 40), "at": at}, ground)
        elif action < 0.9:
            engine.water.pour(at, 900)
            area += 900
        else:
            engine.restore(engine.snapshot())
        run(engine, chance.uniform(0.03, 0.4))
        assert engine.water.area == pytest.approx(area, rel=1e-9)
    run(engine, 45)
    speeds = abs(engine.get("shardkit_flood.speeds"))
    assert is_calm(engine) or np.median(speeds) < 1


def test_a_spring_pours_its_inflow():
    engine = basin()
    engine.spawn(transform={"position": (500, -300)}, water={"flows": True, "inflow": 2000})
    run(engine, 5)
    assert engine.water.area == pytest.approx(10_000)
    assert level(engine, 100) > 3


@pytest.mark.parametrize(("thickness", "holds"), [(36, False), (130, True)])
def test_it_presses_on_a_dam_and_the_flood_carries_rubble(thickness, holds):
    def dam_in(engine):
        stone = {"material": "stone", "anchor": "bottom", "stress": True, "chunks": 50}
        at = {"position": (400 + thickness / 2, -110)}
        return engine.spawn(transform=at, shape={"box": (thickness, 220)}, destructible=stone)

    dry, wet = basin(width=2000), basin(width=2000)
    dams = dam_in(dry), dam_in(wet)
    block = wet.spawn(
        transform={"position": (700, -8)}, shape={"box": (16, 16)}, body={"material": "stone"}
    )
    fill(wet, 0, -200, 400, 200)
    run(dry, 1)
    run(wet, 4)
    assert dry.destruction.integrity(dams[0]) == 1
    assert (wet.destruction.integrity(dams[1]) == 1) == holds
    assert (level(wet, 1200) > 5) != holds
    assert (wet.component(block, sk.Transform).position.x > 900) != holds
    if holds:
        shear = wet.destruction.stress(dams[1])
        at_the_base = abs(shear.positions[:, 1]) < 1
        assert abs(shear.shear[at_the_base].sum()) == pytest.approx(
            0.003 * 900 * 200**2 / 2, rel=0.05
        )


def test_a_bad_pouring_is_refused(engine, weightless):
    for point, area, said in (
        ((0, 0), 1e12, "at most 1e"),
        ((0, 0), -1, "at least 0"),
        ("x", 1, "point"),
    ):
        with pytest.raises(SceneError, match=said):
            engine.water.pour(point, area)
    with pytest.raises(SceneError, match="gravity"):
        weightless.water.pour((0, 0), 5)
    assert engine.water.area == 0


def test_a_sluice_that_keeps_rising_lets_more_through_than_one_that_stays():
    levels = []
    for speed in (0, 0.5):
        engine = basin(width=600)
        engine.spawn(name="gate", shape={"box": (20, 400)}, body={"type": "static"})
        engine.set("gate/transform.position", (310, -230))
        fill(engine, 0, -200, 296, 200)
        for tick in range(60):
            engine.set("gate/transform.position", (310, -230 - speed * tick))
            engine.step()
        levels.append(sum(level(engine, x) for x in range(330, 600, 8)))
    assert levels[1] > levels[0] > 100


def test_it_leaves_a_ledge_under_which_a_stream_runs():
    engine = basin((292, -40, 8, 10), (300, -300, 60, 270), width=2000)
    fill(engine, 0, -60, 300, 60)
    run(engine, 3)
    assert level(engine, 100) > 5
    assert level(engine, 296, floor=-40) == 0


@pytest.mark.parametrize(
    ("old", "new", "area"),
    [
        ("[400, 100]", "[400, 50]", 20_000),
        ("blue", "red", 40_000),
        ("true", "false", 40_000),
        ("lake:", "pond:", 40_000),
        ("water: {flows: true, color: blue}", "tags: [dry]", 0),
    ],
)
def test_a_reload_or_a_reset_neither_ignores_a_lake_nor_doubles_it(tmp_path, old, new, area):
    scene = tmp_path / "lake.yaml"
    scene.write_text("""entities:
  bed:
    shape: {polygon: [[-300, -200], [-280, 0], [280, 0], [300, -200], [300, 60], [-300, 60]]}
    body: {type: static}
  lake: {transform: {position: [0, -50]}, shape: {box: [400, 100]}, water: {flows: true, color: blue}}
""")  # noqa: E501
    engine = Engine.from_file(scene)
    engine.step(5)
    engine.reset(engine.entity("lake"))
    engine.step(5)
    assert engine.water.area == pytest.approx(40_000)
    scene.write_text(scene.read_text().replace(old, new))
    engine.reload_scene()
    engine.step(5)
    assert engine.water.area == pytest.approx(area)
    screen = pygame.Surface((100, 100))
    engine.draw(screen, sk.Camera((0, -10)))
    assert (screen.get_at((50, 50))[:3] == (255, 0, 0)) == (new == "red")


def test_a_spring_shows_its_stream_and_the_water_lies_against_a_wall_over_a_tunnel():
    engine = basin((245, -900, 100, 870), width=600)
    fill(engine, 0, -100, 600, 100)
    engine.spawn(transform={"position": (100, -250)}, water={"flows": True, "inflow": 1000})
    engine.step(3)
    screen = pygame.Surface((600, 300))
    engine.draw(screen, sk.Camera((300, -150)))
    assert screen.get_at((100, 120)).b > 80
    assert screen.get_at((120, 120)).b == 0
    assert all(screen.get_at((x, 215)).b > 80 for x in (*range(230, 245), *range(346, 360)))


def test_a_surge_is_drawn_as_a_wave_and_not_as_a_cliff_with_teeth():
    engine = basin((0, -170, 430, 170), width=770)
    fill(engine, 0, -290, 400, 120)
    run(engine, 1.6)
    picture = pygame.Surface((220, 300))
    engine.draw(picture, sk.Camera((655, -152)))
    heights = pygame.surfarray.array3d(picture).any(axis=2).sum(axis=1)[::8]
    rises = np.diff(heights)
    assert np.ptp(heights) > 60
    assert abs(rises).max() < np.ptp(heights) / 3
