import math
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
from structures import damage_by_bond, grid, partition, square

from shardkit.systems.fracture import (
    WORLD,
    Asset,
    Bond,
    Capsule,
    DamageMaterial,
    DamageProgram,
    Family,
    FractureError,
    GeometryError,
    Group,
    ImpactSpread,
    Joint,
    Radial,
    Registry,
    ReleasedError,
    RingCutter,
    Segment,
    Shear,
)


def tree(**options):
    """0 is the whole; 1 and 2 are its halves; 3 to 6 are the support squares; 7 and 8 are in 3."""

    def strip(left, right):
        return [(left, 0), (right, 0), (right, 1), (left, 1)]

    spans = [(0, 4), (0, 2), (2, 4), (0, 1), (1, 2), (2, 3), (3, 4), (0, 0.5), (0.5, 1)]
    options.setdefault("support", [3, 4, 5, 6])
    return Asset.from_polygons(
        [strip(*span) for span in spans], parents=[-1, 0, 0, 1, 1, 2, 2, 3, 3], **options
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"support": [1, 3, 5, 6]}, "chunk 7 holds 2 support chunks"),
        ({"support": [3, 4, 5]}, "chunk 6 holds 0 support chunks"),
        ({"bonds": [(3, 3)]}, r"bond 0, \(3, 3\), is a self bond"),
        ({"bonds": [(3, 4), (4, 3)]}, r"bond 1, \(4, 3\), is a duplicate"),
        ({"bonds": [(3, WORLD), (WORLD, 3)]}, r"bond 1, \(3, WORLD\), is a duplicate"),
        ({"bonds": [(3, 1)]}, r"bond 0, \(3, 1\), joins a non-support chunk"),
        ({"bonds": [(3, 9)]}, "names no chunk"),
        ({"bonds": [Bond(3, 4, length=math.nan)]}, "bond 0 needs a finite length"),
        ({"joints": [(3, 7, (0, 0))]}, "joint 0 needs two support chunks"),
    ],
)
def test_an_improper_asset_is_refused_by_name(options, message):
    with pytest.raises(FractureError, match=message):
        tree(**options)


@pytest.mark.parametrize(
    ("points", "message"),
    [
        ([(0, 0), (2, 2), (2, 0), (0, 2)], r"chunk 1: polygon crosses itself at \(1, 1\)"),
        ([(0, 0), (1, 1), (2, 2)], "chunk 1: polygon has no area"),
        ([(0, 0), (1, math.nan), (2, 0)], r"chunk 1: polygon has \[1.0, nan\] as point 1"),
        ([(0, 0), (1, 1)], "chunk 1: polygon needs three or more points"),
    ],
)
def test_an_improper_polygon_is_refused_with_its_place(points, message):
    with pytest.raises(GeometryError, match=message):
        Asset.from_polygons([square(5, 5), points])


def test_a_bond_lies_on_the_shared_edge_else_midway_and_an_anchor_at_the_centroid():
    shapes = [square(0, 0, 2), square(2, 1, 2)[::-1], square(10, 0, 2)]
    bonds = Asset.from_polygons(
        shapes, bonds=[(1, 0), (0, 2), (2, WORLD), Bond(1, 2, (7, 7), (0, 3), 4)]
    ).bonds
    assert bonds.centroid.tolist() == [[2, 1.5], [6, 1], [11, 1], [7, 7]]
    assert bonds.normal[[0, 1, 3]].tolist() == [[-1, 0], [1, 0], [0, 1]]
    assert bonds.length[[0, 3]].tolist() == [1, 4]


def test_visible_chunks_are_the_highest_whole_ones():
    family = Family(tree())
    assert family.actors[0].visible == (0,)
    family.damage_bond(5, 6, 1)
    family.process()
    assert sorted(actor.visible for actor in family.actors) == [(1, 5), (6,)]


def test_any_chunk_damage_cuts_its_bonds_and_the_excess_goes_to_its_children():
    family = Family(tree())
    family.damage_chunk(5, 0.25)
    (split,) = family.process()
    assert sorted(child.chunks for child in split.children) == [(3, 4), (5,), (6,)]
    assert family.chunk_health(5) == 0.75
    family.damage_chunk(3, 2.5)
    (split,) = family.process()
    assert sorted(child.chunks for child in split.children) == [(4,), (7,), (8,)]
    assert [family.chunk_health(chunk) for chunk in (3, 7, 8)] == [0, 0.25, 0.25]
    for _ in range(2):
        family.damage_chunk(7, 9)
        assert family.process() == []
    assert family.actor_of(7).chunks == (7,)


def test_breaking_the_last_anchor_is_a_split_with_one_child_and_infinity_is_unbreakable():
    family = Family(grid(2, 1, anchored=True), bond_health=[math.inf, 1, 2])
    family.damage(Radial((1, 0.5), 5, 5, 1.5))
    assert family.process() == []
    family.damage_bond(1, WORLD, 0.5)
    family.damage_bond(0, 1, math.inf)
    (split,) = family.process()
    assert (split.parent.anchored, split.parent.alive, partition(family)) == (
        True,
        False,
        [((0, 1), False)],
    )


def test_islands_that_were_never_bonded_part_at_the_first_damage():
    family = Family(Asset.from_polygons([square(0, 0), square(1, 0), square(5, 0)]))
    assert (family.process(), len(family.actors)) == ([], 1)
    family.damage_bond(0, 1, 0.1)
    family.process()
    assert partition(family) == [((0, 1), False), ((2,), False)]


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        (Radial((1, 0.5), 1, 3, 0.8), {(0, 1): 0.8, (1, 2): 0.8, (2, 3): 0.4}),
        (RingCutter((1, 0.5), 0.5, 2, 0.8), {(1, 2): 0.8, (2, 3): 0.8}),
        (
            Capsule((1, 1.5), (2, 1.5), 0, 2, 0.8),
            {(0, 1): 0.4, (1, 2): 0.4, (2, 3): round(0.8 - 0.4 * 2**0.5, 9)},
        ),
        (Segment((2.2, 0), (2.2, 0.6), 0.8), {(1, 2): 0.8}),
        (Segment((2.5, 0), (2.5, 1), 0.8), {(1, 2): 0.8}),
        (Segment((2.2, 0), (2.2, 0.4), 0.8), {}),
        (ImpactSpread((0.5, 9), 0.5, 2.5, 0.8), {(0, 1): 0.8, (1, 2): 0.4}),
    ],
)
def test_a_program_deals_what_its_formula_says(program, expected):
    family = Family(grid(5, 1))
    family.damage(program)
    family.process()
    assert damage_by_bond(family) == expected


def test_shear_walks_along_its_direction_and_spares_the_bonds_across_it():
    family = Family(grid(4, 3))
    family.damage(Shear((1.5, 1.5), (2, 0), 9, 9, 0.5))
    family.process()
    assert damage_by_bond(family) == {
        pair: 0.5 for x in (5, 6, 7) for pair in ((x - 4, x), (x, x + 4))
    }


def test_impact_spread_follows_intact_bonds_and_never_the_world():
    family = Family(grid(3, 1, anchored=True))
    family.damage_bond(0, 1, 1)
    family.process()
    family.damage(ImpactSpread((0.5, 0.5), 9, 9, 0.5))
    family.process()
    assert damage_by_bond(family) == {(0, 1): 1, (0, WORLD): 0.5}


def test_a_lone_chunk_takes_chunk_damage_unless_the_world_holds_it():
    free, held = Family(grid(1, 1)), Family(grid(1, 1, anchored=True))
    for family in (free, held):
        family.damage(Radial((0.5, 0.5), 1, 1, 0.25))
        family.process()
    assert (free.chunk_health(0), held.chunk_health(0), held.bond_health(0, WORLD)) == (
        0.75,
        1,
        0.75,
    )


@pytest.mark.parametrize(
    ("raw", "passed", "left"),
    [(2, None, 1), (3, None, 0.7), (9, None, 0.5), (9, DamageMaterial(100), 0.91)],
)
def test_a_material_scales_and_bounds_damage_and_a_passed_one_wins(raw, passed, left):
    family = Family(grid(2, 1), material=DamageMaterial(10, lower=0.2, upper=0.5))
    family.damage(Radial((1, 0.5), 1, 1, raw), passed)
    family.process()
    assert family.bond_health(0, 1) == pytest.approx(left)


class Acid(DamageProgram):
    """Eats every bond below a line."""

    def __init__(self, level, amount=1.0):
        self.level, self.amount = level, amount

    def damage_bonds(self, graph):
        bonds = graph.intact_bonds()
        return bonds[graph.bonds.centroid[bonds, 1] >= self.level], self.amount


def test_a_users_program_works_and_a_faulty_one_loses_no_other_damage():
    family, heard = Family(grid(2, 2)), []
    family.add_listener(lambda event: heard.append(type(event).__name__))
    family.damage(Acid(1))
    family.damage(Acid(0, math.nan))
    with pytest.raises(FractureError, match="Acid dealt damage that is negative or not finite"):
        family.process()
    assert heard == ["FractureCommands", "FractureResults", "SplitEvent"]
    assert partition(family) == [((0, 1), False), ((2,), False), ((3,), False)]


@pytest.mark.parametrize(
    "bad",
    [
        lambda family: family.damage_bond(0, 1, math.nan),
        lambda family: family.damage_bond(0, 1, -1),
        lambda family: family.damage_bond(0, 2, 1),
        lambda family: family.damage_chunk(3, 1),
        lambda family: family.damage(Radial((0, math.inf), 1, 2)),
        lambda family: family.damage(Radial((0, 0), 2, 1)),
        lambda family: family.damage(Segment((1, 1), (1, 1))),
        lambda family: Family(family.asset, bond_health=0),
    ],
)
def test_bad_damage_is_refused_when_it_is_queued(bad):
    family = Family(grid(3, 1))
    with pytest.raises(FractureError):
        bad(family)
    assert (family.process(), damage_by_bond(family)) == ([], {})


def kinds(events):
    return [str(getattr(event, "kind", "split")) for event in events]


def test_an_internal_joint_goes_through_its_three_events():
    family = Family(tree(joints=[(3, 6, (2, 0.5))]))
    (joint,) = family.joints
    family.damage_bond(4, 5, 0.5)
    assert (family.process(), joint.active) == ([], False)
    family.damage_bond(4, 5, 0.5)
    assert kinds(family.process()) == ["split", "external"]
    family.damage_bond(3, 4, 1)
    family.damage_bond(5, 6, 1)
    assert kinds(family.process()) == ["split", "split", "changed"]
    assert [actor.chunks for actor in joint.actors] == [(3,), (6,)]
    family.damage_chunk(3, 1)
    assert kinds(family.process()) == ["split", "unreferenced"]
    assert family.joints == []


def test_both_families_hear_a_joint_and_a_release_is_told_at_the_next_process():
    one, other, heard = Family(grid(2, 1)), Family(grid(2, 1)), []
    other.add_listener(heard.append)
    between, grounded = one.join(0, other, 1), one.join(1, other_point=(5, 5))
    assert one.process() == other.process() == []
    one.damage_bond(0, 1, 1)
    assert [(event.joint, event.kind) for event in one.process()[1:]] == [
        (between, "changed"),
        (grounded, "changed"),
    ]
    one.actor_of(0).release()
    assert kinds(heard) == ["changed"]
    assert (kinds(other.process()), one.process()) == (["unreferenced"], [])
    assert grounded.actors == (one.actor_of(1), None)


def test_a_registry_finds_by_id_and_the_released_raise():
    registry, asset = Registry(), grid(2, 1)
    one, other = Family(asset, registry=registry), Family(asset, registry=registry)
    joint = one.join(0, other, 0)
    assert [registry.find(each.id) for each in (asset, one, joint)] == [asset, one, joint]
    assert (registry.all(Family), registry.all(Joint), asset.id) == (
        [one, other],
        [joint],
        grid(2, 1).id,
    )
    (actor,) = one.actors
    one.release()
    assert kinds(other.process()) == ["unreferenced"]
    asset.release()
    assert registry.all(object) == []
    for use in (one.process, other.process, actor.release, joint.release, lambda: Family(asset)):
        with pytest.raises(ReleasedError):
            use()


def damaged_group(executor=None):
    group, families = Group(executor), [Family(grid(8, 8)) for _ in range(6)]
    families[0].join(0, families[1], 0)
    for index, family in enumerate(families):
        group.add(family.actors[0])
        if index < 5:
            family.damage(Radial((index, 4), 2, 3))
    return group, families


def summary(events):
    return [
        [child.chunks for child in event.children] if hasattr(event, "children") else event.kind
        for event in events
    ]


def test_a_groups_events_do_not_depend_on_its_workers():
    expected = summary(damaged_group()[0].process())
    assert expected[5:] == ["changed"]
    with ThreadPoolExecutor(3) as pool:
        assert summary(damaged_group(pool)[0].process()) == expected
    group, families = damaged_group()
    jobs = group.start()
    workers = [threading.Thread(target=job.run) for job in reversed(jobs[1:])]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, workers))
    assert (len(jobs), summary(group.end())) == (5, expected)
    assert set(group.actors) == {actor for family in families for actor in family.actors}
    with pytest.raises(FractureError, match="run already"):
        jobs[0].run()


def test_a_groups_members_are_fixed_while_it_runs_and_stay_when_it_is_released():
    group, families = damaged_group()
    idle = families[5].actors[0]
    with pytest.raises(FractureError, match="in another group"):
        Group().add(idle)
    group.start()
    for change in (
        lambda: group.remove(idle),
        idle.release,
        group.start,
        families[0].process,
        group.release,
    ):
        with pytest.raises(FractureError, match="being processed"):
            change()
    group.end()
    group.release()
    assert (idle.alive, idle.group) == (True, None)
    with pytest.raises(FractureError, match="ThreadPoolExecutor"):
        Group(ProcessPoolExecutor())


def test_replacing_a_chunk_hands_on_its_bonds_and_joints_and_leaves_the_asset_alone():
    asset = grid(3, 1, anchored=False)
    family, untouched = Family(asset), Family(asset)
    kept, lost = family.join(1, point=(1.9, 0.5)), family.join(1, point=(1.5, 0.5))
    family.damage_bond(0, 1, 0.25)
    family.process()
    left, right = family.replace_chunk(
        1, [[(1, 0), (1.4, 0), (1.4, 1), (1, 1)], [(1.6, 0), (2, 0), (2, 1), (1.6, 1)]]
    )
    split, *news = family.process()
    assert (split.retired, split.added, (left, right)) == ((1,), (3, 4), (3, 4))
    assert partition(family) == [((0, 3), False), ((2, 4), False)]
    assert (family.bond_health(0, left), family.bond_health(right, 2), family.actor_of(1)) == (
        0.75,
        1,
        None,
    )
    assert [(event.joint, event.kind) for event in news] == [
        (kept, "changed"),
        (lost, "unreferenced"),
    ]
    assert kept.ends[0].chunk == right
    assert len(asset.chunks) == len(untouched.chunks) == 3
    assert np.shares_memory(untouched.bonds.a, asset.bonds.a)
