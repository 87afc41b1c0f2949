import math
import random

import numpy as np
import pytest
from props import ball, block, ground, hashes, heard

from shardkit import Body, Cause, Engine, SplitEvent, Transform
from shardkit.systems.destruction.damage import LooseStress
from shardkit.systems.destruction.damage.loose import loose_stress, watchlist

RATES = (30, 60, 120)
BEAM = {"pattern": "grid", "chunks": 20, "stress": True}


def world(rate=60, **settings):
    engine = Engine(settings={"tick_rate": rate, **settings})
    engine.particles.enabled = False
    return engine, heard(engine, SplitEvent)


def fixed(engine, at, size):
    static = {"type": "static", "friction": 1}
    return engine.spawn(transform={"position": at}, shape={"box": size}, body=static)


def weight(engine, at, mass, size=(20, 20)):
    return engine.spawn(transform={"position": at}, shape={"box": size}, body={"mass": mass})


def across_a_gap(engine, length, **destructible):
    for side in (-1, 1):
        fixed(engine, (side * (length / 2 - 5), 25), (10, 40))
    return block(engine, (0, 0), (length, 10), **destructible)


def run_until(engine, events, seconds):
    for _ in range(round(seconds * engine.settings.tick_rate)):
        engine.step()
        if events:
            return engine.tick / engine.settings.tick_rate
    return None


@pytest.mark.parametrize("seed", range(9))
def test_a_plank_on_two_supports_matches_the_beam_formula(seed):
    chance, (engine, _) = random.Random(seed), world(RATES[seed % 3])
    length, mass = chance.choice((300, 400, 600)), chance.uniform(2, 30)
    plank, x = (
        across_a_gap(engine, length, **BEAM, strength=100),
        length / 20 * chance.randint(-6, 6),
    )
    weight(engine, (x, -15), mass)
    engine.step(RATES[seed % 3])
    span, own = length - 10, engine.component(plank, Body).mass * 900
    stress = engine.destruction.stress(plank)
    at = np.abs(stress.positions[:, 0] - x).argmin()
    wanted = mass * 900 * (span**2 / 4 - x * x) / span
    wanted += own / 2 * (span / 2 - x) - own / length * (length / 2 - x) ** 2 / 2
    assert abs(stress.moment[at]) == pytest.approx(wanted, rel=0.05)


@pytest.mark.parametrize("rate", RATES)
def test_a_sheet_of_glass_snaps_under_its_load(rate):
    engine, splits = world(rate)
    across_a_gap(engine, 600, material="glass", chunks=40, stress=True, strength=10)
    assert run_until(engine, splits, 1) is None
    weight(engine, (80, -15), 30)
    assert run_until(engine, splits, 1) < 1.4
    assert (splits[0].cause, splits[0].position.x) == (Cause.STRESS, pytest.approx(80, abs=30))


def test_a_spinning_bar_matches_the_centrifugal_formula_and_bursts_from_its_middle():
    engine, splits = world(gravity=(0, 0))
    bar = block(engine, (0, 0), (400, 10), body={"angular_velocity": math.degrees(10)}, **BEAM)
    engine.step(60)
    assert engine.destruction.stress(bar).normal.max() == pytest.approx(8 * 100 * 400 / 8, rel=0.01)
    engine.component(bar, Body).angular_velocity = math.degrees(40)
    assert run_until(engine, splits, 1)
    assert splits[0].position.length < 5


def test_two_thrusts_that_cancel_tear_a_thing_apart():
    engine, splits = world(gravity=(0, 0))
    ship = block(engine, (0, 0), (400, 10), **BEAM)
    for force in (1e5, 1e6):
        assert not splits
        for _ in range(20):
            for side in () if splits else (-1, 1):
                engine.component(ship, Body).apply_force((side * force, 0), (side * 190, 0))
            engine.step()
        if not splits:
            assert engine.destruction.stress(ship).normal.max() == pytest.approx(force, rel=0.01)
    assert splits


def topple(rate, height, pattern):
    engine, splits = world(rate)
    ground(engine, 0)
    tilt = math.radians(6)
    middle = complex(-15, -height / 2) * complex(math.cos(tilt), math.sin(tilt))
    chimney = engine.spawn(
        transform={"position": (middle.real, middle.imag), "angle": 6},
        shape={"box": (30, height)},
        destructible={"material": "stone", "pattern": pattern, "chunks": 60, "stress": True},
    )
    seconds, own = run_until(engine, splits, 4), engine.component(chimney, Transform)
    return seconds, own.angle, 0.5 - own.to_local(splits[0].position).y / height


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize(
    ("height", "pattern"), [(450, "bricks"), (550, "voronoi"), (650, "bricks")]
)
def test_a_toppling_chimney_breaks_in_the_air_a_third_to_a_half_of_the_way_up(height, pattern):
    seconds, tilts, places = np.transpose([topple(rate, height, pattern) for rate in RATES])
    assert seconds.max() < 1.1 * seconds.min()
    assert tilts.max() < 70
    assert 1 / 3 < places.min() <= places.max() < 1 / 2


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize(("drop", "snaps"), [(10, False), (170, True)])
def test_a_beam_that_is_dropped_on_a_post_snaps_over_it(rate, drop, snaps):
    engine, splits = world(rate)
    fixed(engine, (10, drop + 58), (16, 100))
    beam = block(engine, (0, 0), (400, 16), chunks=30, stress=True, strength=1.5)
    assert bool(run_until(engine, splits, 0.7)) is snaps
    if snaps:
        assert splits[0].position.x == pytest.approx(10, abs=25)
        assert engine.component(beam, Body).velocity.y > 150


def building(engine, **destructible):
    """Four storeys of 70 px, on the ground."""
    rooms = [
        [(x + across, y + down) for across, down in ((0, 0), (79, 0), (79, 56), (0, 56))]
        for x in (-86, 7)
        for y in range(-266, 0, 70)
    ]
    rooms = [[(x, min(y, -6)) for x, y in room] for room in rooms]
    shape = {"polygon": [(-100, -280), (100, -280), (100, 0), (-100, 0)], "holes": rooms}
    own = {"material": "stone", "pattern": "grid", "chunks": 300, "anchor": "bottom"}
    return engine.spawn(shape=shape, destructible=own | destructible)


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("rate", RATES)
def test_a_building_that_loses_its_ground_floor_breaks_up_as_it_lands(rate):
    def snaps(rubble):
        engine, splits = world(rate)
        ground(engine, 0)
        building(engine, rubble=rubble, threshold=math.inf)
        for x in (-93, 0, 93):
            engine.destruction.carve((x, -30), 42)
        engine.step(2 * rate)
        return [each for each in splits if each.cause is Cause.STRESS]

    assert not snaps({})
    assert len(snaps({"stress": True})) >= 4


@pytest.mark.parametrize("seed", range(12))
def test_what_lies_on_a_floor_is_not_bent_by_what_lies_on_it(seed):
    chance, (engine, splits) = random.Random(seed), world(RATES[seed % 3])
    width = chance.choice((40, 130, 2000))
    for x in range(-400, 400 + width, width):
        fixed(engine, (x, 25), (width, 40))
    sheet = block(engine, (0, 0), (600, 10), material="glass", chunks=40, stress=True)
    for x in chance.sample(range(-270, 270, 60), 2):
        weight(engine, (x, -20), chance.uniform(5, 40), (30, 30))
    engine.step(2 * RATES[seed % 3])
    assert (splits, engine.destruction.integrity(sheet)) == ([], 1)
    engine.step(3 * RATES[seed % 3])
    assert engine.destruction.stress(sheet).strain.max() < 0.7


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("seed", range(6))
def test_a_pile_of_crates_stands_awake_asleep_and_after_a_load(seed, tmp_path):
    chance, (engine, _) = random.Random(seed), world(RATES[seed % 3])
    ground(engine, 0)
    material = ("wood", "stone")[seed // 3]
    for row, column in np.ndindex(5, 10):
        at = column * 44 + row % 2 * 20 + chance.uniform(-1, 1), -20.1 - row * 40.1
        block(engine, at, (40, 40), material=material, chunks=12, stress=True)
    engine.step(10)
    engine.save(tmp_path / "pile")
    engine.restore(tmp_path / "pile")
    engine.step(16 * RATES[seed % 3])
    solves = engine.service(LooseStress).solves
    engine.step(60)
    assert engine.service(LooseStress).solves == solves
    assert min(map(engine.destruction.integrity, engine.entities()[1:])) == 1


@pytest.mark.parametrize("rate", RATES)
def test_what_rolls_or_rides_a_cart_stays_whole(rate):
    engine, _ = world(rate)
    ground(engine, 0)
    stone = {"material": "stone", "chunks": 14, "stress": True}
    boulder = ball(engine, (-900, -40), (300, 0), None, 40, destructible=stone)
    cart, cargo = weight(engine, (0, -22), 6, (76, 10)), block(engine, (0, -37), (60, 20), **stone)
    for x in (-27, 27):
        ball(
            engine,
            (x, -12),
            mass=2,
            radius=12,
            joint={"b": cart, "motor_speed": 400, "motor_torque": 3e4},
        )
    engine.step(3 * rate)
    assert engine.physics.middle(cargo).x > 100
    assert engine.destruction.integrity(boulder) == engine.destruction.integrity(cargo) == 1


@pytest.mark.parametrize("held_by", ["supports", "pivots", "weld"])
@pytest.mark.parametrize(("mass", "breaks"), [(10, False), (30, True)])
def test_a_loose_or_jointed_beam_holds_what_it_is_told_to(held_by, mass, breaks):
    engine, splits = world(substeps=4)
    own = {"body": {"mass": 6}, "chunks": 24, "holds": 10}
    if held_by == "supports":
        across_a_gap(engine, 300, **own)
    else:
        beam = block(engine, (0, 0), (300, 10), **own)
        for x in (-145, 145) if held_by == "pivots" else (-145,):
            engine.spawn(joint={"type": held_by.removesuffix("s"), "a": beam, "at": (x, 0)})
    weight(engine, (130 if held_by == "weld" else 0, -15), mass)
    assert bool(run_until(engine, splits, 3)) is breaks


def test_only_what_is_told_to_feels_load(engine):
    plain, felt = (block(engine, (x, 0), stress=bool(x)) for x in (0, 100))
    walls = [
        block(engine, (x, 0), anchor="bottom", chunks=30, stress=True, rubble={"stress": x > 200})
        for x in (200, 300)
    ]
    engine.destruction.slice((-100, 0), (400, 0))
    engine.step()

    def feels(entity):
        return [
            engine.destruction.stress(each) is not None
            for each in engine.destruction.pieces(entity)
        ]

    assert list(map(feels, (plain, felt, *walls))) == [
        [False] * 2,
        [True] * 2,
        [True, False],
        [True] * 2,
    ]


def test_a_save_while_a_plank_is_giving_way_goes_on_alike_and_looking_changes_nothing(tmp_path):
    engine, splits = world()
    plank = across_a_gap(engine, 400, **BEAM)
    weight(engine, (0, -15), 4.5)
    engine.step(12)
    assert engine.get("shardkit_loose_stress.strains")
    engine.save(tmp_path / "plank", sync=True)
    other = Engine.from_checkpoint(tmp_path / "plank")
    other.particles.enabled = False
    for _ in range(120):
        engine.destruction.stress(plank)
        assert hashes(engine, 1) == hashes(other, 1)
    assert splits


def test_forces_that_wait_for_the_next_tick_keep_their_points_through_a_save(weightless, tmp_path):
    ship = block(weightless, (0, 0), (400, 10), **BEAM)
    for side in (-1, 1):
        weightless.component(ship, Body).apply_force((side * 1e4, 0), (side * 190, 0))
    weightless.save(tmp_path / "ship")
    loaded = Engine.from_checkpoint(tmp_path / "ship")
    loaded.step()
    assert loaded.destruction.stress(ship).normal.max() == pytest.approx(1e4, rel=0.01)


@pytest.mark.parametrize("rate", RATES)
def test_a_beam_that_is_welded_at_both_ends_has_the_moments_of_a_clamped_one(rate):
    engine, _ = world(rate)
    beam = block(engine, (0, 0), (400, 10), **BEAM)
    for x in (-200, 200):
        engine.spawn(joint={"type": "weld", "a": beam, "at": (x, 0)})
    engine.step(2 * rate)
    stress = engine.destruction.stress(beam)
    middle = np.abs(stress.positions[:, 0]).argmin()
    assert abs(stress.moment[middle]) == pytest.approx(8 * 900 * 400 / 24, rel=0.2)
    assert np.abs(stress.normal).max() < 100


def crates_under_stones(engine, count):
    """Each is pressed hard enough to be a suspect, and is in fact far from breaking."""
    engine.physics.space.sleep_time_threshold = math.inf
    for x in range(-1500, -1500 + 30 * count, 30):
        fixed(engine, (x, 525), (24, 20))
        block(engine, (x, 495), (10, 40), material="stone", pattern="grid", chunks=4, stress=True)
        weight(engine, (x, 470), 8, (10, 10))


def solves_of_sound_crates(count, ticks):
    """Returns the number of solves so far, after each tick."""
    engine, splits = world()
    crates_under_stones(engine, count)
    solver, counts = engine.service(LooseStress), []
    for _ in range(ticks):
        engine.step()
        counts.append(solver.solves)
    assert not splits
    assert len(engine.get("shardkit_loose_stress.findings")) == count
    return counts


def test_sound_pieces_under_steady_loads_are_solved_rarely_and_evenly():
    counts = solves_of_sound_crates(40, ticks=180)
    assert np.diff(counts).max() <= 6
    assert counts[-1] - counts[-61] <= 12


@pytest.mark.parametrize("seed", range(3))
def test_a_load_that_only_travels_is_noticed_in_a_crowd(seed):
    chance, (engine, splits) = random.Random(seed), world(RATES[seed])
    crates_under_stones(engine, 40)
    plank, side = across_a_gap(engine, 400, **BEAM), chance.choice((-1, 1))
    roller = ball(engine, (side * 190, -15), mass=chance.uniform(12, 16), radius=10)
    assert run_until(engine, splits, 1.5) is None
    engine.component(roller, Body).velocity = (-side * 200, 0)
    assert run_until(engine, splits, 1.3)
    assert splits[0].entity == plank


@pytest.mark.parametrize("seed", range(20))
def test_a_small_piece_that_statics_clears_is_not_overloaded(seed):
    chance, (engine, _) = random.Random(seed), world(gravity=(0, 0))
    length, height = chance.uniform(60, 400), chance.uniform(8, 60)
    pattern = chance.choice(("voronoi", "grid", "bricks", "splinters"))
    fields = {"pattern": pattern, "chunks": chance.randint(3, 10), "stress": True, "strength": 1e4}
    piece = block(engine, (0, 0), (length, height), **fields)
    loose = engine.service(LooseStress)
    for _ in range(5):
        for _ in range(3):
            force = chance.uniform(-1e4, 1e4), chance.uniform(-1e4, 1e4)
            point = chance.uniform(-0.5, 0.5) * length, chance.uniform(-0.5, 0.5) * height
            engine.component(piece, Body).apply_force(force, point)
        engine.step()
        solved = engine.destruction.stress(piece).strain.max()
        with loose._meter.reading_many(is_query=True):
            estimated = loose._estimate(piece, loose._loading(piece), is_blow=False).share
        assert 0 < solved * loose_stress._CLEAR <= estimated < math.inf


@pytest.mark.parametrize("seed", range(4))
def test_a_bond_that_statics_doom_is_the_one_that_a_solver_would_break(monkeypatch, seed):
    chance = random.Random(seed)
    place, angle = chance.uniform(-40, 40), chance.uniform(-20, 20)

    def areas_and_solves():
        engine, splits = world(gravity=(0, 0))
        beam = block(engine, (0, 0), (200, 20), material="stone", **BEAM | {"chunks": 10})
        engine.component(beam, Transform).angle = angle
        ball(engine, (place, -60), (0, 500), mass=8)
        assert run_until(engine, splits, 1)
        areas = [engine.physics.collider(piece).area for piece in splits[0].pieces]
        return areas, engine.service(LooseStress).solves

    by_statics, solves = areas_and_solves()
    monkeypatch.setattr(loose_stress, "MOST_CHUNKS", 0)
    by_solver, more_solves = areas_and_solves()
    assert by_statics == pytest.approx(by_solver)
    assert solves < more_solves


def test_a_look_stops_once_a_suspect_has_needed_a_solver(monkeypatch):
    monkeypatch.setattr(loose_stress, "_CLEAR", 0.0)  # so that no skeleton clears its piece
    assert np.diff(solves_of_sound_crates(8, ticks=120)).max() == 2, "it factorises and solves"


@pytest.mark.parametrize("is_saved", [False, True])
def test_a_suspect_that_falls_asleep_before_its_turn_is_still_solved(monkeypatch, is_saved):
    engine, splits = world()
    plank = across_a_gap(engine, 400, **BEAM)
    weight(engine, (0, -20), 20, (30, 30))
    with monkeypatch.context() as crowded:  # as if other suspects took all of each look
        crowded.setattr(watchlist, "_MOST_SOLVES", 0)
        crowded.setattr(watchlist.Watchlist, "_next_in_turn", lambda *_: [])
        engine.step(120)
        assert engine.physics.body(plank).is_sleeping
        assert engine.get("shardkit_loose_stress.waiting") == {plank}
        if is_saved:
            engine.restore(engine.snapshot())
            assert engine.get("shardkit_loose_stress.waiting") == {plank}
    monkeypatch.setattr(watchlist.Watchlist, "_next_in_turn", lambda *_: [])
    assert not splits
    assert run_until(engine, splits, 0.5)


@pytest.mark.parametrize("busy_every", [1, 2, 3])
def test_busy_ticks_only_delay_the_break_of_an_overloaded_plank_by_a_moment(busy_every):
    def ticks_until_it_breaks(is_busy):
        engine, splits = world()
        across_a_gap(engine, 400, **BEAM)
        weight(engine, (0, -20), 20, (30, 30))
        while not splits and engine.tick < 200:
            if is_busy and engine.tick % busy_every == 0:
                engine.destruction.explode((5000, 0), 10)
            engine.step()
        return engine.tick

    calm = ticks_until_it_breaks(is_busy=False)
    assert calm < 100
    assert abs(ticks_until_it_breaks(is_busy=True) - calm) <= 4


def test_a_round_that_a_busy_tick_owes_is_saved():
    engine, _ = world()
    across_a_gap(engine, 400, **BEAM)
    engine.destruction.explode((5000, 0), 10)
    engine.step()
    engine.restore(engine.snapshot())
    assert engine.get("shardkit_loose_stress.is_round_owed")
