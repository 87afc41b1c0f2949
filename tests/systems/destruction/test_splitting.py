import math

import pymunk
import pytest
import shapely
from leniency import allows_idle_fields
from props import ball, block, heard, outline, totals

from shardkit import Body, DestroyedEvent, Joint, JointEvent, SplitEvent, Transform

BREAKS = {
    "shatter": lambda engine, entity: engine.destruction.shatter(entity),
    "blast": lambda engine, entity: engine.destruction.explode((30, 10), 40),
    "slice": lambda engine, entity: engine.destruction.slice((-20, -200), (25, 200)),
}


@pytest.mark.parametrize("chunks", [10, 300])
@pytest.mark.parametrize("how", BREAKS)
def test_a_split_conserves_mass_and_momentum_and_moves_no_point(weightless, how, chunks):
    twin, found = type(weightless)(settings={"gravity": (0, 0)}), []
    for engine in (twin, weightless):
        body = {"velocity": (70, -30), "angular_velocity": 120, "mass": 9}
        regions = [{"box": (40, 200), "at": (50, 0), "material": "metal"}]
        entity = block(
            engine,
            (0, 0),
            (160, 70),
            body=body,
            chunks=chunks,
            regions=regions,
            rubble={"smallest": 0},
        )
        if engine is weightless:
            BREAKS[how](engine, entity)
        engine.step()
        found.append(
            (totals(engine), shapely.union_all([outline(engine, e) for e in engine.entities()]))
        )
    (whole, whole_shape), (broken, broken_shape) = found
    assert len(weightless.entities()) > 1
    assert broken == pytest.approx(whole, rel=1e-7)
    assert broken_shape.symmetric_difference(whole_shape).area < 1
    assert weightless.get(f"{entity}/transform.position") == pytest.approx(
        twin.get(f"{entity}/transform.position")
    )
    assert weightless.get(f"{entity}/body.mass") == max(
        body.mass for _, body in weightless.query(Body)
    )


def test_shattered_pieces_do_not_burst_apart(weightless):
    weightless.destruction.shatter(block(weightless, (0, 0), (200, 200), chunks=120))
    weightless.step()
    start = {entity: own.position for entity, own in weightless.query(Transform)}
    weightless.step(60)
    assert (
        max((own.position - start[entity]).length for entity, own in weightless.query(Transform))
        < 1
    )


@pytest.mark.parametrize("pattern", ["voronoi", "bricks"])
@allows_idle_fields
def test_pieces_do_not_stay_wedged_in_their_hole(engine, pattern):
    wedged = freed = 0
    for seed in range(8):
        engine.clear()
        wall = block(
            engine,
            (0, 0),
            (200, 400),
            material="stone",
            pattern=pattern,
            chunks=300,
            anchor="bottom",
            seed=seed,
        )
        engine.destruction.explode((-100, 0), 55)
        engine.step()
        start = {
            p: engine.get(f"{p}/transform.position") for p in engine.destruction.pieces(wall)[1:]
        }
        engine.step(120)
        freed += len(start)
        wedged += sum(
            (engine.get(f"{p}/transform.position") - at).length < 6 for p, at in start.items()
        )
    assert freed > 60
    assert wedged < 0.15 * freed


def test_what_slept_on_a_piece_that_is_gone_wakes_and_falls(engine):
    for remove in (
        lambda shelf: engine.despawn(shelf),
        lambda _: engine.destruction.carve((0, 0), 40),
        lambda _: engine.destruction.slice((-60, -50), (-60, 50)),
    ):
        engine.clear()
        shelf, sleeper = block(engine, (0, 0), (200, 20), anchor="left"), ball(engine, (0, -16))
        engine.step(60)
        assert engine.physics.body(sleeper).is_sleeping
        remove(shelf)
        engine.step(30)
        assert engine.get(f"{sleeper}/transform.position.y") > 60


@pytest.mark.parametrize("kind", ["pivot", "pin", "slide", "spring", "weld"])
@allows_idle_fields
def test_a_joint_follows_its_chunk_through_splits_and_keeps_its_settings(weightless, kind):
    engine, events = weightless, heard(weightless, JointEvent)
    beam = block(engine, (0, 0), (400, 20), name="beam", pattern="grid", chunks=20, anchor="left")
    ball(engine, (230, 0), name="weight")
    settings = {"limits": (-20, 30), "motor_torque": 5.0, "min_length": 3}
    rod = engine.spawn(joint={"type": kind, "a": "beam", "at": (190, 0), "b": "weight", **settings})
    joint = engine.component(rod, Joint)
    classes, holders = [type(each) for each in engine.physics.joints.constraints(rod)], [beam]
    for x in (-150, 60, 150):
        engine.destruction.slice((x, -50), (x, 50))
        engine.step()
        holders.append(joint.a)
        constraints = engine.physics.joints.constraints(rod)
        assert [type(each) for each in constraints] == classes
        assert constraints[0].a is engine.physics.body(joint.a)
        assert constraints[0].a.local_to_world(constraints[0].anchor_a) == pytest.approx(
            (190, 0), abs=1e-6
        )
    assert (len(set(holders)), [event.kind for event in events]) == (4, ["changed"] * 3)
    assert (joint.length, constraints[-1].max_force) == (None if joint.is_point else 40, 5)
    assert kind == "weld" or (constraints[1].min, constraints[1].max) == pytest.approx(
        (math.radians(-20), math.radians(30))
    )
    assert len(engine.physics.space.constraints) == len(classes)


def test_a_joint_with_two_static_ends_waits_until_one_comes_free(engine):
    events = heard(engine, JointEvent)
    block(engine, (0, 0), (400, 20), name="beam", pattern="grid", chunks=20, anchor="left")
    tie = engine.spawn(
        joint={"type": "pin", "a": "beam", "at": (190, 0), "b": "beam", "b_at": (-190, 0)}
    )
    hook = engine.spawn(joint={"a": "beam", "at": (150, 0)})
    engine.step(5)
    assert len(engine.physics.space.constraints) == 0
    engine.destruction.slice((100, -50), (100, 50))
    engine.step(30)
    assert [(event.joint, event.kind) for event in events] == [(tie, "external"), (hook, "changed")]
    assert len(engine.physics.space.constraints) == 2
    assert engine.physics.joints.ends(engine.component(hook, Joint))[0] == pytest.approx(
        (150, 0), abs=0.5
    )
    engine.destruction.carve(engine.physics.joints.ends(engine.component(hook, Joint))[0], 8)
    engine.step()
    assert (hook, "unreferenced") in [(event.joint, event.kind) for event in events]
    assert not engine.exists(hook)


@pytest.mark.parametrize("kind", ["pivot", "pin", "slide", "spring", "weld"])
@pytest.mark.parametrize(("mass", "breaks"), [(1, False), (9, True)])
def test_a_joint_breaks_under_more_than_its_break_force(engine, kind, mass, breaks):
    events, weight = heard(engine, JointEvent), ball(engine, (0, 50), mass=mass)
    rope = engine.spawn(joint={"type": kind, "a": weight, "at": (0, 0), "break_force": 3000})
    engine.step(90)
    assert [(event.joint, event.kind) for event in events] == [(rope, "broken")] * breaks
    assert (engine.get(f"{weight}/transform.position.y") > 200) == breaks != engine.exists(rope)


def test_a_torch_goes_with_its_chunk(engine):
    wall = block(engine, (0, 0), (40, 200), pattern="bricks", chunks=40, anchor="bottom")
    high, low = (engine.spawn(parent=wall, transform={"position": (24, y)}) for y in (-80, 80))
    engine.destruction.slice((-50, -30), (50, 40))
    engine.step(60)
    assert (engine.parent(low), engine.parent(high)) == tuple(engine.destruction.pieces(wall))
    assert engine.component(low, Transform).world_position == (24, 80)
    assert (engine.component(high, Transform).world_position - (24, -80)).length > 50


def test_events_tell_of_each_break_and_of_destruction_once(weightless):
    engine = weightless
    splits, destroyed = heard(engine, SplitEvent), heard(engine, DestroyedEvent)
    wall, bomber = (
        block(engine, (0, 0), (400, 40), name="wall", material="stone", chunks=40, anchor="left"),
        engine.spawn(),
    )
    integrity = [engine.destruction.integrity(wall)]
    for x, damage in ((180, 0.2), (180, 1), (-100, 1), (-180, 1)):
        engine.destruction.explode((x, 0), 50, damage, by=bomber, only=wall)
        engine.step()
        integrity.append(engine.get("wall/destructible.integrity"))
    assert integrity == sorted(set(integrity), reverse=True)
    assert (integrity[0], integrity[2] > 0.5, integrity[-1] < 0.1) == (1, True, True)
    first = splits[0]
    assert (first.source, first.position, first.material, first.cause, first.by) == (
        wall,
        (180, 0),
        "stone",
        "explosion",
        bomber,
    )
    assert first.strength > 1e6
    assert sorted(
        {piece for split in splits for piece in split.pieces}
    ) == engine.destruction.pieces(wall)
    assert destroyed == [DestroyedEvent(wall, (-100, 0), "stone", "explosion", bomber)]


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("broken", [False, True])
@pytest.mark.parametrize("shape", [{"circle": 10}, {"box": (24, 24)}])
@pytest.mark.parametrize("speed", [90, 500])
def test_things_cross_a_breakable_floor_as_they_do_a_plain_one(engine, shape, speed, broken):
    paths = []
    for breakable in (False, True):
        engine.clear()
        more = (
            {
                "destructible": {
                    "chunks": 500,
                    "anchor": ["left", "right"],
                    "rubble": {"lifetime": 0.1},
                }
            }
            if breakable
            else {}
        )
        engine.spawn(
            transform={"position": (0, 50)},
            shape={"box": (2400, 100)},
            body={"type": "static", "material": "stone"},
            **more,
        )
        for x in range(-1000, 1000, 170) if broken else ():
            engine.destruction.explode((x, 100), 45)
            engine.destruction.carve((x + 80, 22), 18)
        engine.step(20)
        start = (-1000, -(shape.get("circle") or 12))
        runner = engine.component(
            engine.spawn(
                transform={"position": start},
                shape=shape,
                body={"velocity": (speed, 0), "friction": 0.02},
            ),
            Transform,
        )
        paths.append(
            [coordinate for _ in range(200) if not engine.step() for coordinate in runner.position]
        )
    assert paths[1] == pytest.approx(paths[0], abs=0.3)


def test_colliders_cover_just_the_chunks_after_any_damage(engine):
    wall = block(
        engine,
        (0, 0),
        (400, 300),
        material="stone",
        pattern="bricks",
        chunks=900,
        anchor="bottom",
        rubble={"smallest": 0},
    )
    assert len(engine.physics.space.shapes) == 1
    steps = [
        lambda: engine.destruction.explode((-200, -40), 60),
        lambda: engine.destruction.carve((20, 30), 45),
        lambda: engine.destruction.slice((-300, -130), (300, 10)),
        lambda: engine.destruction.slice((60, -300), (90, 300)),
        lambda: engine.destruction.explode((150, 100), 70),
    ]
    for step in steps:
        step()
        engine.step()
        family = engine.destruction.family(wall)
        for piece in engine.destruction.pieces(wall):
            chunks = family.actor(engine.get(f"{piece}/piece.actor")).chunk_array
            shapes = [
                each for each in engine.physics.body(piece).shapes if isinstance(each, pymunk.Poly)
            ]
            assert sum(each.area for each in shapes) == pytest.approx(
                family.chunks.area[chunks].sum(), rel=1e-3, abs=0.05
            )
    assert len(engine.physics.body(wall).shapes) < 80


def test_a_system_may_despawn_a_thing_between_its_fracture_and_its_pieces(engine):
    crate = block(engine, (0, 0))
    engine.destruction.shatter(crate)
    engine.add_system(lambda app, dt: app.despawn(crate), "fracture")
    engine.step()
    assert (engine.entities(), engine.destruction.pieces(crate)) == ([], [])


@pytest.mark.parametrize("stiffness", [3000, 1e12])
def test_a_spring_stays_stable_however_stiff_and_however_light_its_piece(engine, stiffness):
    crate = block(engine, (0, 100), chunks=40)
    joint = engine.component(
        engine.spawn(
            joint={
                "type": "spring",
                "a": crate,
                "at": (0, 80),
                "b_at": (0, 0),
                "stiffness": stiffness,
            }
        ),
        Joint,
    )
    engine.step(60)
    engine.destruction.shatter(crate)
    lengths = [
        math.dist(*engine.physics.joints.ends(joint)) for _ in range(200) if not engine.step()
    ]
    assert 75 < min(lengths) <= max(lengths) < 90


def test_reset_fetches_back_and_remakes_the_children_that_a_thing_was_declared_with(engine):
    children = {
        "flag": {"transform": {"position": (0, -140)}},
        "bell": {"body": {}, "joint": {"b": ".."}},
    }
    wall = engine.spawn(
        name="wall", shape={"box": (80, 300)}, destructible={"anchor": "bottom"}, children=children
    )
    before = engine.entities()
    engine.despawn(engine.entity("wall/bell"))
    engine.destruction.slice((-90, -60), (90, -20))
    engine.step(30)
    engine.restore(engine.snapshot())
    engine.reset(wall)
    assert (engine.entities(), engine.get("wall/flag/transform.position")) == (before, (0, -140))
    assert (engine.get("wall/bell/joint.b"), len(engine.physics.space.constraints)) == (wall, 1)


def test_a_split_lists_only_pieces_that_are_still_there(engine):
    engine.set("settings.max_pieces", 3)
    splits = heard(engine, SplitEvent)
    engine.destruction.shatter(block(engine, (0, 0)))
    engine.step()
    assert sorted(splits[0].pieces) == engine.entities()
