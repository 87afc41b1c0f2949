import numpy as np
import pygame
import pytest
from props import ball, block, ground, heard
from structures import square

from shardkit import Engine, SplitEvent
from shardkit.cli import main
from shardkit.systems.destruction.damage import AnchoredStress
from shardkit.systems.fracture import WORLD, ActorGraph, Asset, Family, StressSolver
from shardkit.systems.fracture.damage import chunks_under


def unit_bar(length, anchor):
    engine = Engine(settings={"gravity": (0, 10)})
    bar = block(
        engine,
        (length / 2, 0),
        (length, 1),
        body={"mass": length},
        pattern="grid",
        chunks=length,
        anchor=anchor,
        stress=True,
    )
    stress = engine.destruction.stress(bar)
    return dict(zip(stress.positions[:, 0].round().tolist(), np.abs(stress.moment), strict=True))


def test_a_column_a_cantilever_and_a_clamped_beam_match_theory():
    column = Family(
        Asset.from_polygons([square(0, -y) for y in range(3)], [(0, WORLD), (0, 1), (1, 2)])
    )
    solver = StressSolver(column.actors[0])
    weights = np.array([(0, 10), (0, 10), (0, 80)], float)
    forces = solver.solve(solver.loading(solver.chunks, column.chunks.centroid, weights))
    assert np.abs(forces.normal) == pytest.approx([100, 90, 80])
    assert unit_bar(20, "left")[0] == pytest.approx(2000, rel=1e-4)
    clamped = unit_bar(20, ["left", "right"])
    assert [clamped[x] for x in (0, 10, 20)] == pytest.approx([333.3, 166.7, 333.3], rel=0.01)


def test_a_large_structure_is_solved_in_clusters_and_still_balances(engine):
    wall = block(
        engine,
        (0, 0),
        (600, 400),
        material="stone",
        pattern="bricks",
        chunks=3000,
        anchor="bottom",
        stress=True,
    )
    stress = engine.destruction.stress(wall)
    bonds = engine.destruction.family(wall).bonds
    assert len(stress.bonds) < 0.6 * len(bonds)
    assert -stress.normal[bonds.b[stress.bonds] == WORLD].sum() == pytest.approx(
        600 * 400 * 0.005 * 900
    )


def bridge(engine, **settings):
    return block(
        engine,
        (0, 0),
        (400, 20),
        pattern="bricks",
        chunks=60,
        anchor=["left", "right"],
        stress=True,
        **settings,
    )


def truck(engine, mass, x=0):
    return engine.spawn(
        transform={"position": (x, -25)}, shape={"box": (50, 30)}, body={"mass": mass}
    )


def carried(engine, entity):
    """The mass that its anchors hold up."""
    stress, bonds = engine.destruction.stress(entity), engine.destruction.family(entity).bonds
    anchors = bonds.b[stress.bonds] == WORLD
    return abs((stress.shear * bonds.normal[stress.bonds, 0])[anchors].sum()) / 900


def test_resting_bodies_asleep_too_and_joints_weigh_on_a_structure(engine):
    deck = bridge(engine)
    engine.step(20)
    assert carried(engine, deck) == pytest.approx(16)
    load = truck(engine, 5)
    engine.spawn(transform={"position": (0, -50)}, shape={"box": (20, 20)}, body={"mass": 2})
    engine.spawn(
        joint={"type": "slide", "a": deck, "at": (-100, 0), "b": ball(engine, (-100, 90), mass=3)}
    )
    engine.step(200)
    assert engine.physics.body(load).is_sleeping
    assert carried(engine, deck) == pytest.approx(26, rel=0.02)
    engine.despawn(load)
    engine.step(100)
    assert carried(engine, deck) == pytest.approx(21, rel=0.02)


@pytest.mark.slow
def test_a_bridge_stands_ten_minutes_with_no_damage_and_no_solver_work(engine):
    deck = bridge(engine)
    truck(engine, 10)
    engine.step(120)
    solves = engine.service(AnchoredStress).solves
    engine.step(36_000)
    assert (
        engine.service(AnchoredStress).solves,
        engine.destruction.family(deck).bond_healths.min(),
    ) == (solves, 1)
    assert solves > 0


@pytest.mark.parametrize("x", [0, -70])
def test_an_overweight_truck_breaks_a_bridge_where_the_moment_is_greatest(engine, x):
    deck = block(
        engine, (0, 0), (400, 20), pattern="grid", chunks=20, anchor=["left", "right"], stress=True
    )
    splits = heard(engine, SplitEvent)
    load = truck(engine, 90, x)
    engine.step(70)
    family = engine.destruction.family(deck)
    places = family.bonds.centroid[family.bond_healths <= 0, 0]
    assert splits[0].cause == "stress"
    assert (np.abs(places - x) < 30).any()
    assert (np.minimum(np.abs(places - x), 200 - np.abs(places)) < 45).all()
    assert engine.get(f"{load}/transform.position.y") > 100


@pytest.mark.parametrize(("mass", "stands"), [(200, True), (500, False)])
@pytest.mark.parametrize("x", [0, 120])
def test_strength_can_be_stated_as_the_load_that_a_structure_holds(engine, mass, stands, x):
    deck = bridge(engine, holds=200, material="stone")
    truck(engine, mass, x)
    engine.step(300)
    assert (engine.destruction.integrity(deck) == 1, engine.destruction.splits == 0) == (
        stands,
        stands,
    )


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("side", [-1, 1])
@pytest.mark.parametrize("pattern", ["bricks", "voronoi"])
@pytest.mark.parametrize("how", ["explode", "carve"])
def test_a_tower_topples_to_the_side_that_was_shot_out(engine, side, pattern, how):
    ground(engine)
    tower = block(
        engine,
        (0, 320),
        (70, 360),
        material="stone",
        pattern=pattern,
        chunks=130,
        anchor="bottom",
        stress=True,
    )
    flag = engine.spawn(parent=tower, transform={"position": (0, -170)})
    engine.step(30)
    assert engine.destruction.integrity(tower) == 1
    if how == "explode":
        engine.destruction.explode((35 * side, 480), 55, impulse=400)
    else:
        engine.destruction.carve((35 * side, 480), 36)
    engine.step(300)
    x, y = engine.get(f"{flag}/transform").world_position
    assert (x * side > 200, y > 400) == (True, True)


def test_an_overloaded_cantilever_snaps_at_its_root(engine):
    beam, splits = (
        block(
            engine,
            (150, 0),
            (300, 20),
            material="stone",
            pattern="bricks",
            chunks=40,
            anchor="left",
            stress=True,
        ),
        heard(engine, SplitEvent),
    )
    engine.step(30)
    family = engine.destruction.family(beam)
    assert splits[0].position.x < 20
    assert family.bonds.centroid[family.bond_healths < 1, 0].max() < -125


def test_between_the_limits_damage_grows_with_time(engine):
    beam = block(
        engine,
        (0, 0),
        (70, 20),
        material="stone",
        pattern="grid",
        chunks=3,
        anchor="left",
        stress=True,
    )
    assert 1 < engine.destruction.stress(beam).strain.max() < 1.2
    engine.step(20)
    assert (engine.destruction.splits, engine.destruction.integrity(beam) < 1) == (0, True)
    engine.step(300)
    assert engine.destruction.splits == 1


def test_reading_and_drawing_stress_changes_no_run():
    hashes = []
    for looks in (False, True):
        engine, surface = Engine(), pygame.Surface((400, 100))
        bridge(engine)
        truck(engine, 45)
        for _ in range(40):
            engine.step()
            if looks and engine.tick < 12:
                engine.draw(surface, (-200, -50), overlays="stress")
        hashes.append(engine.state_hash())
    assert hashes[0] == hashes[1]
    assert (pygame.surfarray.array3d(surface) == (255, 0, 40)).all(axis=2).any()


def test_check_warns_of_a_structure_that_cannot_carry_itself(write, capsys):
    path = write("""
        prefabs:
          beam: {shape: {box: [300, 20]}, destructible: {material: stone, anchor: left, stress: on}}
        entities:
          weak: {prefab: beam}
          strong: {prefab: beam, destructible: {holds: 1}}
    """)
    assert main(["check", str(path)]) == 0
    (warning,) = capsys.readouterr().err.splitlines()
    assert warning.startswith(f"{path}: warning: 'weak' cannot carry itself: near (-1")


def test_sleeping_loads_are_not_read_again_until_something_joins_them(engine, monkeypatch):
    deck = bridge(engine)
    truck(engine, 5)
    ball(engine, (5000, 0))  # It falls for ever, so the world is never at rest.
    engine.step(200)
    reads, loads_on = [], engine.physics.core.loads_on
    monkeypatch.setattr(
        engine.physics.core, "loads_on", lambda of: reads.append(of) or loads_on(of)
    )
    engine.step(40)
    assert not reads
    ball(engine, (-120, -30), mass=3)
    engine.step(90)
    assert carried(engine, deck) == pytest.approx(24, rel=0.02)


def test_structures_that_are_due_together_are_factorised_in_turns(engine):
    for x in range(0, 2000, 200):
        block(engine, (x, 0), (100, 100), chunks=120, anchor="bottom", stress=True)
    solver, counts = engine.service(AnchoredStress), [0]
    for _ in range(12):
        engine.step()
        counts.append(solver.solves)
    assert (np.diff(counts).max(), counts[-1]) == (4, 20)


@pytest.mark.parametrize("seed", range(4))
def test_many_loads_find_the_chunks_that_each_would_alone(engine, seed):
    wall = block(engine, (0, 0), (200, 100), chunks=60, anchor="bottom", seed=seed)
    engine.destruction.carve((0, -40), 30)
    engine.step()
    graph = ActorGraph(engine.destruction.family(wall).actor(0))
    points = np.random.default_rng(seed).uniform(-120, 120, (80, 2)).clip((-110, -50), (100, 50))
    assert chunks_under(graph, points).tolist() == list(map(graph.nearest_chunk, points))
