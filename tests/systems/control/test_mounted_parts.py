"""What is mounted stays with its matter, and works from there."""

import pygame
import pytest
from props import block, heard

import shardkit as sk
from shardkit import Body, FireEvent, SceneError, Transform, UnmountedEvent

GUN = {"type": "gun", "projectile": "pellet", "fire": True, "reload": 0.1, "ammo": 99}


@pytest.fixture
def space(load):
    return load(
        """
        settings: {gravity: [0, 0]}
        repositories: {power: {type: flag}}
        prefabs: {pellet: {shape: {circle: 2}, projectile: {}}}
        """
    )


def ship(engine, children, **keys):
    hull = {"material": "metal", "pattern": "grid", "chunks": 24}
    keys = {"shape": {"box": (200, 60)}, "destructible": hull, "tags": "ship"} | keys
    return engine.spawn(children=children, **keys)


def at(x, y, **keys):
    return {"transform": {"position": (x, y)}, **keys}


def child(engine, parent, name):
    return next(each for each in engine.children(parent) if engine.name(each) == name)


def test_a_turret_falls_a_bare_gun_goes_and_a_marker_stays(space):
    arms = {"arms": {"gun": GUN | {"aim": -90}}}
    rules = [{"when": "unmounted", "set": {"sprite.color": "black"}}]
    turret = at(70, -38, shape={"box": (20, 16)}, sprite={}, subsystems=arms, rules=rules)
    children = {"turret": turret, "gun": at(70, -20, subsystems=arms), "marker": at(70, -20)}
    hull = ship(space, children | {"far": at(-70, -38, shape={"box": (20, 16)})})
    turret, gun, marker, far = space.children(hull)
    events = heard(space, UnmountedEvent)
    space.destruction.carve((78, -30), 6)
    space.step()
    assert not events
    space.destruction.carve((70, -25), 30, by=far)
    space.step()
    assert [(e.entity, e.parent, e.falls, e.by) for e in events] == [
        (turret, hull, True, far),
        (gun, hull, False, far),
    ]
    assert space.children(hull) == [marker, far]
    assert not space.exists(gun)
    assert space.component(turret, Body).type == "dynamic"
    assert space.component(turret, sk.Sprite).color[:3] == (0, 0, 0)
    shots = heard(space, FireEvent)
    space.step(20)
    assert not shots


def test_turrets_of_one_name_fall_from_hulls_that_are_carved_away_whole(space):
    turret = at(0, 0, shape={"circle": 5})
    hulls = [
        ship(space, {"turret": turret}, **at(0, y), body={"velocity": (50, 0)}) for y in (0, 99)
    ]
    turrets = [child(space, hull, "turret") for hull in hulls]
    space.destruction.carve((0, 50), 400)
    space.step()
    assert not any(map(space.exists, hulls))
    assert [space.component(each, Body).velocity for each in turrets] == [(50, 0)] * 2


def test_each_half_of_a_ship_flies_and_fires_with_what_it_carries(space):
    def pod(x):
        jet = {"type": "thruster", "force": 9000, "throttle": {"from": "/power.value"}}
        gun = GUN | {"aim": 90, "relative": True, "fire": {"from": "/power.value"}}
        return at(x, 0, subsystems={"pod": {"jet": jet, "gun": gun}})

    hull = ship(space, {"bow": pod(50), "stern": pod(-50)})
    space.destruction.slice((0, -50), (0, 50))
    space.step()
    halves = space.tagged("ship")
    assert halves == space.destruction.pieces(hull)
    assert len(halves) == 2
    shots = heard(space, FireEvent)
    space.set("power.value", True)
    space.step(30)
    assert {space.parent(shot.entity) for shot in shots} == set(halves)
    for half in halves:
        body = space.component(half, Body)
        assert body.velocity == pytest.approx((0, -9000 / body.mass / 2), abs=0.5)
        assert space.physics.collider(half).area == pytest.approx(6000)


def test_a_thruster_on_a_child_turns_the_hull_and_one_with_no_body_is_refused(space):
    jets = {"jets": {"jet": {"type": "thruster", "throttle": 1, "force": 1e5}}}
    hull = ship(space, {"pod": at(90, 0, subsystems=jets)})
    space.step(10)
    assert space.component(hull, Body).angular_velocity < -1
    with pytest.raises(SceneError, match="needs an entity with a body, or a child of one"):
        space.spawn(children={"pod": at(0, 0, subsystems=jets)})


@pytest.mark.parametrize("turns", [None, "."])
def test_a_relative_aim_turns_with_the_hull(space, turns):
    arms = {"arms": {"gun": GUN | {"aim": 20, "relative": True, "turns": turns}}}
    hull = ship(space, {"turret": at(0, 0, subsystems=arms)}, transform={"angle": 50})
    shots = heard(space, FireEvent)
    space.step(20)
    assert [round(shot.velocity.angle) for shot in shots] == [70] * 4
    assert space.destruction.integrity(hull) == 1


def test_a_gunner_aims_a_relative_gun_and_never_at_its_own_hull(space):
    gun = GUN | {"relative": True, "aim": {"from": "eye.aim"}, "fire": {"from": "eye.fire"}}
    arms = {"arms": {"eye": {"type": "gunner", "tag": "ship"}, "gun": gun}}
    ship(space, {"turret": at(0, 0, subsystems=arms)}, transform={"angle": 50})
    ship(space, {}, **at(0, -400))
    shots = heard(space, FireEvent)
    space.step(2)
    assert shots[0].velocity.angle == pytest.approx(-90)


@pytest.mark.parametrize("motion", [{"velocity": (0, 1900)}, {"angular_velocity": 400}])
def test_a_beam_spares_its_hull_and_cuts_a_moving_target_where_it_struck(space, motion):
    beam = {"type": "cutter", "fire": True, "ammo": 1}
    hull = ship(space, {"lens": at(0, 10, subsystems={"arms": {"beam": beam}})})
    target = ship(space, {}, **at(300, 0), body=motion)
    space.step(2)
    areas = [space.physics.collider(each).area for each in space.destruction.pieces(target)]
    assert areas == pytest.approx([8000, 4000])
    assert space.destruction.integrity(hull) == 1


def test_the_guns_of_a_dead_entity_fall_silent(space):
    arms = {"arms": {"gun": GUN}}
    life = {"life": {"health": {"type": "health"}}}
    hull = ship(space, {"turret": at(0, 0, subsystems=arms)}, subsystems=life | arms)
    shots = heard(space, FireEvent)
    space.step()
    space.emit(sk.HurtEvent(hull, 1000))
    space.step(30)
    assert len(shots) == 2
    assert space.component(hull, Transform).position == (0, 0)


def test_a_piece_of_a_dead_ship_does_not_fire(space):
    dead = {"hull": {"health": {"type": "health", "damage": 1e5}}}
    hull = ship(space, {"bow": at(70, 0, subsystems={"arms": {"gun": GUN}})}, subsystems=dead)
    space.step(5)
    shots = heard(space, FireEvent)
    space.destruction.slice((30, -99), (30, 99))
    space.step(30)
    assert len(space.destruction.pieces(hull)) == 2
    assert not shots


def test_a_turret_is_still_drawn_over_the_piece_that_takes_it(space):
    turret = {"shape": {"circle": 15}, "sprite": {"color": "red"}}
    ship(space, {"bow": at(60, 0, **turret), "stern": at(-60, 0, **turret)})
    space.destruction.slice((10, -99), (10, 99))
    space.step()
    screen = pygame.Surface((300, 100))
    space.draw(screen, sk.Camera((0, 0)))
    assert screen.get_at((90, 50)) == screen.get_at((210, 50)) == pygame.Color("red")


@pytest.mark.parametrize("body_type", ["dynamic", "static"])
def test_a_child_can_lose_all_its_matter_in_the_tick_in_which_its_parent_breaks(engine, body_type):
    parent = block(engine, (0, 0), material="glass", chunks=6)
    child = block(engine, (0, -48), body={"type": body_type}, material="glass", chunks=1)
    engine.set_parent(child, parent)
    splits = heard(engine, sk.SplitEvent)
    engine.destruction.shatter(parent)
    engine.destruction.remove_chunks(child, [True])
    engine.step()
    assert [split.entity for split in splits] == [parent]
    assert not engine.exists(child)
