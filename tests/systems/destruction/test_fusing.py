import random

import numpy as np
import pygame
import pymunk
import pytest
import shapely
from mirrors import Party, assert_in_step
from props import ball, block, hashes, heard, outline

from shardkit import Body, Engine, Joint, Piece, SceneError, SplitEvent, Transform, Vec2


def momenta(engine):
    bodies = [body for body in engine.physics.space.bodies if body.body_type == body.DYNAMIC]
    rows = []
    for body in bodies:
        momentum, center = body.velocity * body.mass, body.local_to_world(body.center_of_gravity)
        rows.append(
            (body.mass, *momentum, center.cross(momentum) + body.moment * body.angular_velocity)
        )
    return np.sum(rows, axis=0)


def picture(engine):
    surface = pygame.Surface((300, 300))
    engine.draw(surface, (-150, -150))
    return pygame.surfarray.array3d(surface).astype(int)


def touching_pair(engine, chance, moving=False):
    def thing(at):
        velocity = [chance.uniform(-30, 30) * moving for _ in range(3)]
        return engine.spawn(
            transform={"position": at, "angle": chance.choice((0, 90, chance.uniform(0, 360)))},
            shape=chance.choice(({"box": (70, 40)}, {"box": (40, 40)}, {"circle": 25})),
            body={
                "mass": chance.uniform(1, 50),
                "velocity": velocity[:2],
                "angular_velocity": velocity[2],
            },
            destructible={
                "material": chance.choice(("wood", "stone", "metal")),
                "chunks": chance.choice((1, 6, 40)),
                "levels": chance.choice(((), (3,))),
                "seed": chance.randrange(99),
            },
        )

    a, b = thing((-20, 0)), thing((90, chance.uniform(-10, 10)))
    while True:
        try:
            engine.destruction.fuse(a, b)
        except SceneError:
            engine.component(b, Transform).position -= Vec2(0.9, 0)
        else:
            return a, b


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("seed", range(20))
def test_fusing_keeps_mass_and_momenta_and_the_whole_saves_and_breaks(seed, weightless, tmp_path):
    a, b = touching_pair(weightless, random.Random(seed), moving=True)
    before, area = momenta(weightless), sum(weightless.physics.collider(e).area for e in (a, b))
    weightless.step()
    assert weightless.entities() == [a]
    assert momenta(weightless) == pytest.approx(
        before, rel=0.01, abs=0.5 * np.abs(before[1:3]).sum()
    )
    assert momenta(weightless)[:3] == pytest.approx(before[:3])
    assert outline(weightless, a).area == pytest.approx(area, rel=0.01)
    weightless.save(tmp_path / "fused", sync=True)
    other = Engine.from_checkpoint(tmp_path / "fused")
    for engine in weightless, other:
        engine.destruction.carve((10, 0), 9)
        engine.destruction.explode((10, 0), 80, 9)
    assert hashes(weightless, 5) == hashes(other, 5)
    assert (picture(weightless) == picture(other)).all()
    assert len(weightless.destruction.pieces(a)) > 1


@pytest.mark.parametrize("seed", range(8))
def test_each_part_keeps_its_picture(seed, weightless):
    chance = random.Random(seed)
    image = pygame.Surface((40, 40))
    for corner, color in zip(
        ((0, 0), (20, 0), (0, 20), (20, 20)), ("red", "blue", "gold", "white"), strict=True
    ):
        image.fill(color, (corner, (20, 20)))
    a, _ = touching_pair(weightless, chance)
    weightless.step()
    top = outline(weightless, a).bounds[1]
    x = shapely.get_coordinates(outline(weightless, a))
    c = weightless.spawn(
        transform={"position": (x[x[:, 1].argmin(), 0], top - 20), "angle": 90 * seed},
        sprite={"image": image},
        destructible={"chunks": 5},
    )
    before = picture(weightless)
    weightless.destruction.fuse(*((a, c) if seed % 2 else (c, a)))
    weightless.step()
    differs = np.abs(picture(weightless) - before).max(axis=2) > 60
    assert differs.sum() < 0.06 * before.any(axis=2).sum()


def test_each_part_keeps_its_material_its_mass_and_its_cracks(weightless):
    a = block(weightless, (0, 0), (40, 40), body={"mass": 1}, chunks=4)
    b = block(weightless, (40, 0), (40, 40), body={"mass": 30}, material="stone", chunks=6)
    weightless.destruction.family(b).damage_bonds([0], 0.4)
    weightless.destruction.fuse(a, b)
    weightless.step()
    assert sorted(weightless.destruction.family(a).bond_healths)[:2] == [0.6, 1]
    assert weightless.physics.middle(a).x == pytest.approx(40 * 30 / 31)
    weightless.destruction.shatter(a)
    weightless.step()
    bodies = [
        body for entity, body in weightless.query(Body) if weightless.physics.middle(entity).x > 20
    ]
    assert sum(body.mass for body in bodies) == pytest.approx(30)
    assert [body.material for body in bodies].count("stone") >= 5


@pytest.mark.parametrize(("length", "holds"), [(30, True), (300, False)])
def test_the_seam_is_a_bond_that_bears_load_and_gives_way(engine, length, holds):
    stone = {"material": "stone", "stress": True}
    wall = block(engine, (-50, 0), (100, 200), chunks=20, anchor="bottom", **stone)
    shelf, splits = (
        block(engine, (length / 2 + 0.3, 0), (length, 20), chunks=1),
        heard(engine, SplitEvent),
    )
    engine.destruction.fuse(shelf, wall)
    engine.step()
    assert engine.component(shelf, Body).type == "static"
    assert outline(engine, shelf).bounds == pytest.approx((-100, -100, length + 0.3, 100))
    engine.set(f"{shelf}/destructible.stress", True)
    engine.step(60)
    assert (not splits) is holds


def test_joints_children_and_a_hosts_constraints_go_over(weightless):
    engine, space = weightless, weightless.physics.space
    a = engine.spawn(shape={"box": (40, 40)}, destructible={}, children={"nail": {"transform": {}}})
    b = engine.spawn(
        transform={"position": (40, 0), "angle": 90},
        shape={"box": (40, 40)},
        destructible={},
        joint={"type": "weld", "at": (50, 0)},
        children={"nail": {"transform": {"position": (5, 0)}}},
    )
    (nail,), bob = engine.children(b), ball(engine, (40, 90))
    rope = engine.spawn(joint={"type": "pin", "a": bob, "b": b})
    space.add(pymunk.GearJoint(space.static_body, engine.physics.body(b), np.pi / 2, 1))
    engine.destruction.fuse(a, b)
    engine.step(30)
    assert [(joint.a, joint.b) for _, joint in engine.query(Joint)] == [(bob, a), (a, None)]
    assert engine.physics.joints.ends(engine.component(rope, Joint))[1] == pytest.approx((40, 0))
    assert engine.component(nail, Transform).world_position == pytest.approx((40, 5))
    assert (a in engine.search(nail, where="up"), len(space.constraints)) == (True, 4)
    assert engine.component(a, Transform).angle == pytest.approx(0, abs=1e-6)


def test_a_chain_of_calls_in_one_tick_and_pieces_of_one_thing_fuse_too(weightless):
    row = [block(weightless, (x, 0), (40, 40)) for x in (0, 40, 80)]
    weightless.destruction.fuse(row[1], row[2])
    weightless.destruction.fuse(row[0], row[1])
    weightless.step()
    for x in (10, 60):
        weightless.destruction.slice((x, -50), (x, 50))
    weightless.step()
    left, middle, right = sorted(weightless.entities(), key=weightless.physics.middle)
    before = picture(weightless)
    weightless.destruction.fuse(left, middle)
    weightless.step()
    assert weightless.entities() == sorted((left, right))
    assert weightless.component(left, Piece).source == row[0]
    assert outline(weightless, left).area == pytest.approx(80 * 40, rel=1e-3)
    assert (np.abs(picture(weightless) - before).max(axis=2) > 60).sum() < 150


def test_what_cannot_be_fused_is_refused_and_changes_nothing(weightless):
    a, far, plain = block(weightless, (0, 0)), block(weightless, (50, 0)), ball(weightless, (0, 30))
    inside, before = block(weightless, (0, 0), (9, 9)), weightless.state_hash()
    for b, why in (
        (far, "does not touch"),
        (plain, "not destructible"),
        (a, "itself"),
        (inside, "wholly inside"),
    ):
        with pytest.raises(SceneError, match=why):
            weightless.destruction.fuse(a, b)
    assert weightless.state_hash() == before


def test_a_mirror_follows_a_fusing_and_hears_its_joints_loads(weightless):
    engine, party = weightless, Party(weightless)
    a = block(engine, (0, 0), (80, 40), chunks=9)
    b = block(engine, (0, 40), (40, 40), material="stone", pattern="impact")
    rope, early = engine.spawn(joint={"a": b}), party.join()
    engine.destruction.slice((30, -50), (30, 19.5))
    engine.destruction.carve((30, 20), 3)
    party.step()
    engine.destruction.fuse(a, b)
    party.step()
    engine.set("settings.gravity", (0, 900))
    party.step(2)
    for mirror in early, party.join():
        assert_in_step(engine, mirror)
        assert mirror.component(rope, Joint).load == pytest.approx(
            engine.component(rope, Joint).load
        )
        assert (np.abs(picture(mirror) - picture(engine)).max(axis=2) > 60).sum() < 200
    assert (engine.component(rope, Joint).load > 1000, len(engine.destruction.pieces(a))) == (
        True,
        2,
    )


def test_a_pane_that_is_fused_on_still_cracks_from_a_blow_and_the_post_does_not(weightless):
    post = block(weightless, (0, 0), (40, 200), material="stone", chunks=8, anchor="bottom")
    glass = {"material": "glass", "pattern": "impact", "chunks": 60}
    weightless.destruction.fuse(post, block(weightless, (120, 0), (200, 200), **glass))
    weightless.step()
    weightless.destruction.hit((60, 0), 3e5)
    weightless.step()
    table = weightless.destruction.family(post).chunks
    assert (np.count_nonzero(table.material == 0), len(table) > 40) == (8, True)
    assert len(weightless.destruction.pieces(post)) > 5


def test_halves_that_are_fused_again_are_nearly_whole(weightless):
    plank = block(weightless, (0, 0), (200, 40), chunks=30, destroyed_at=0)
    weightless.destruction.slice((5, -50), (5, 50))
    weightless.step()
    assert weightless.destruction.integrity(plank) < 0.6
    weightless.destruction.fuse(*weightless.destruction.pieces(plank))
    weightless.step()
    assert weightless.destruction.integrity(plank) > 0.95


def test_a_chunk_that_is_wholly_covered_takes_its_finer_levels_with_it(weightless, tmp_path):
    a = weightless.spawn(shape={"box": (100, 100)}, body={"type": "static"}, destructible={})
    b = weightless.spawn(
        transform={"position": (40, 0)},
        shape={"box": (80, 20)},
        body={"type": "static"},
        destructible={"pattern": "grid", "chunks": 8, "levels": (3,)},
    )
    weightless.destruction.fuse(a, b)
    weightless.step()
    weightless.save(tmp_path / "slot")
    with Engine.from_checkpoint(tmp_path / "slot") as again:
        assert again.physics.collider(a).area == pytest.approx(100 * 100 + 30 * 20)
