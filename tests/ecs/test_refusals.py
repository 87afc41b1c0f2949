"""A call that is refused changes nothing, and one that is accepted is never fatal later."""

import contextlib
from dataclasses import dataclass

import esper
import numpy as np
import pygame
import pymunk
import pytest
from props import ball, block
from workshop import Kit, Pocket

import shardkit as sk
from shardkit.ecs.app import core_of


@contextlib.contextmanager
def refused(engine, message):
    before = engine.state_hash(), engine.physics.body_count
    with pytest.raises(sk.ShardkitError, match=message):
        yield
    assert (engine.state_hash(), engine.physics.body_count) == before
    engine.step()


def test_every_kind_of_reference_is_cleared_when_its_entity_goes(engine):
    target = ball(engine, (0, 0))
    kit = Kit(rival=target, crew=[target], pocket=Pocket(1, target))
    parts = {"gunner": {"type": "gunner", "target": target}, "health": {"type": "health"}}
    holder = ball(engine, (99, 0), name="holder", kit=kit, subsystems={"arms": parts})
    engine.add_component(holder, sk.Explosive(shooter=target, on=()))
    engine.subsystem(holder, "arms").parts["gunner"].add_output("spare", sk.EntityRef, None)
    engine.set("holder/arms/gunner.spare", target)
    engine.emit(sk.HurtEvent(holder, 1, target))
    paths = ["kit.rival", "kit.crew.0", "kit.pocket.friend", "explosive.shooter", "vitals.hurt_by"]
    paths += ["arms/gunner.target", "arms/gunner.spare"]
    assert {engine.get(f"holder/{path}") for path in paths} == {target}
    engine.despawn(target)
    assert {engine.get(f"holder/{path}") for path in paths} == {None}


@pytest.mark.parametrize("cls", [sk.Piece, sk.Collider, sk.Body, sk.Transform])
def test_what_a_destructible_rests_on_cannot_be_removed_by_any_door(engine, cls):
    crate = block(engine, (0, 0))
    with refused(engine, "needs its"):
        engine.remove_component(crate, cls)
    with refused(engine, "needs its"), engine.esper_world():
        esper.remove_component(crate, cls)


def test_a_needed_component_that_esper_replaces_takes_the_new_values(weightless):
    crate = block(weightless, (0, 0))
    with weightless.esper_world():
        esper.add_component(crate, sk.Transform((70, 5)))
    assert weightless.physics.body(crate).position == (70, 5)


def test_a_body_collides_by_the_shape_or_collider_that_it_has_now(weightless):
    rock, physics = ball(weightless, (0, 0)), weightless.physics
    weightless.remove_component(rock, sk.Shape)
    assert physics.entities_at((0, 0)) == []
    weightless.add_component(rock, sk.Shape(box=(40, 40)))
    weightless.add_component(rock, sk.Collider(area=9, radius=2))
    assert physics.entities_at((15, 15)) == []
    weightless.remove_component(rock, sk.Collider)
    assert physics.entities_at((15, 15)) == [rock]


def test_a_damaged_thing_that_is_made_destructible_anew_collides_as_its_new_chunks(weightless):
    wall = block(weightless, (0, 0), (100, 100), anchor="bottom")
    weightless.destruction.carve((0, -50), 20)
    weightless.step()
    weightless.remove_component(wall, sk.Destructible)
    weightless.add_component(wall, sk.Destructible())
    assert wall in weightless.physics.entities_at((1, -45))


@pytest.mark.parametrize(
    "call",
    [
        lambda engine: engine.add_component(1, sk.Sprite),
        lambda engine: engine.spawn_built([[sk.Transform()], [sk.Transform]]),
        lambda engine: engine.add_processor(esper.Processor),
        lambda engine: engine.register_store("mine", sk.Store),
        lambda engine: engine.provide(sk.Camera),
    ],
)
def test_a_class_in_place_of_an_object_is_refused(engine, call):
    ball(engine, (0, 0))
    with refused(engine, r"is a class: write \w+\(\)"):
        call(engine)


def test_an_id_from_a_numpy_array_is_as_good_as_an_int(engine):
    parent, child = np.array([ball(engine, (0, 0)), ball(engine, (50, 0))])
    engine.set_parent(child, parent)
    engine.add_subsystem(child, "clock", {"timer": {"type": "timer"}})
    assert engine.state_hash()
    assert type(engine.parent(child)) is int


@pytest.mark.parametrize(
    ("path", "value"),
    [("joint.at", (90, 3)), ("joint.type", "pin"), ("body.friction", 0.1), ("shape.box", (5, 5))],
)
def test_an_edit_that_a_games_hook_refuses_is_undone_whole(engine, path, value):
    def refuse(*_):
        raise sk.SceneError("not today")

    ball(engine, (100, 0), name="bob", joint={"type": "spring", "at": (100, 0), "b_at": (0, 0)})
    engine.step(30)
    for cls in (sk.Joint, sk.Body, sk.Shape):
        engine.watch(cls, edited=refuse)
    with refused(engine, "not today"):
        engine.set(f"bob/{path}", value)
    (spring,) = engine.physics.space.constraints
    assert (spring.anchor_a, spring.anchor_b) == engine.get("bob/joint.anchors")


def test_a_refused_parameter_leaves_no_port_behind(engine):
    engine.spawn(name="hero", subsystems={"hands": {"keys": {"type": "keyboard"}}})
    with refused(engine, "cannot name a port"):
        engine.set("hero/hands/keys.buttons", {"jump": "space", "priority": "p"})


def test_a_link_whose_value_is_refused_is_not_made_and_a_later_value_only_warns(engine):
    ball(
        engine,
        (0, 0),
        name="bob",
        joint={"type": "slide", "length": 5, "at": (0, 5)},
        kit={"size": 9},
    )
    with refused(engine, "min_length is more than length"):
        engine.link("bob/joint.min_length", "bob/kit.size")
    engine.set("bob/kit.size", 2)
    engine.link("bob/joint.min_length", "bob/kit.size")
    engine.set("bob/kit.size", 9)
    with pytest.warns(RuntimeWarning, match="a linked field keeps its value") as warned:
        engine.step(3)
    assert (len(warned), engine.get("bob/joint.min_length")) == (1, 2)


def test_a_reset_that_cannot_be_made_leaves_the_entity_as_it_is(engine):
    bob = ball(engine, (0, 0))
    rope = engine.spawn(joint={"a": bob}, kit={}, children={"knot": {}})
    engine.despawn(bob)
    engine.despawn(engine.children(rope)[0])
    with refused(engine, "a joint needs `a`"):
        engine.reset(rope)


@pytest.mark.parametrize("fault", ["anchor", "hook"])
def test_a_refused_adopt_leaves_the_body_to_the_host(fault):
    def refuse(*_):
        raise sk.SceneError("a constraint of the game's")

    space, body = pymunk.Space(), pymunk.Body(3, 2000)
    shape = pymunk.Poly.create_box(body, (60, 60))
    space.add(body, shape, pymunk.PivotJoint(space.static_body, body, (0, 0)))
    engine = sk.Engine(space=space, settings={"pixels_per_unit": 1})
    engine.watch(sk.Sprite, added=refuse, order=99)
    keys = {"anchor": "bottom"} if fault == "anchor" else {"image": pygame.Surface((60, 60))}
    with refused(engine, "a constraint of the"):
        engine.adopt(body, **keys)
    assert (list(body.shapes), len(space.constraints)) == ([shape], 1)
    assert engine.physics.body(engine.adopt(body)) is body


def test_a_part_waits_while_a_component_that_it_asked_for_is_away(weightless):
    rocket = {"jet": {"type": "thruster", "throttle": 1, "fuel": 99}}
    ship = ball(weightless, (0, 0), subsystems={"drive": rocket})
    weightless.remove_component(ship, sk.Body)
    weightless.step(2)
    weightless.add_component(ship, sk.Body())
    weightless.step(2)
    assert weightless.component(ship, sk.Body).velocity.length > 0


def test_a_gun_whose_prefab_cannot_be_spawned_warns_and_the_game_goes_on(engine):
    engine.define("prefabs", {"homing": {"kit": {"rival": "/nobody"}}})
    gun = {"gun": {"type": "gun", "projectile": "homing", "fire": True}}
    engine.spawn(name="tank", transform={}, subsystems={"arms": gun})
    with pytest.warns(RuntimeWarning, match="part 'gun': kit.rival: no entity is named 'nobody'"):
        engine.step()


@pytest.mark.parametrize("cut", ["carve", "slice"])
def test_a_cut_that_leaves_only_specks_removes_the_thing(weightless, cut):
    block(weightless, (0, 0), (40, 40), chunks=4, rubble={"smallest": 1000})
    getattr(weightless.destruction, cut)(
        *{"carve": ((0, 0), 27.5), "slice": ((0, -50), (0, 50))}[cut]
    )
    weightless.step()
    assert weightless.entities() == []


def test_needs_and_check_edit_serve_a_games_own_types(engine):
    @dataclass
    class Saddle:
        size: int = 1

    def check_edit(entity, saddle, name):
        if saddle.size > engine.component(entity, Kit).size:
            raise sk.SceneError("too large for the kit")

    engine.register_component("saddle", Saddle, needs=(Kit,))
    engine.watch(Saddle, check_edit=check_edit)
    horse = engine.spawn(name="horse", saddle={}, kit={})
    with refused(engine, "saddle: needs a kit"):
        engine.spawn(saddle={})
    with refused(engine, "needs its kit for its saddle"):
        engine.remove_component(horse, Kit)
    with refused(engine, "horse/saddle.size: too large"):
        engine.set("horse/saddle.size", 2)


def test_a_refused_rename_leaves_the_old_name_and_parent(engine):
    home = engine.spawn(name="home", children={"cat": {}, "dog": {}})
    cat, dog = engine.children(home)
    world = core_of(engine).current.world
    with refused(engine, "already an entity named 'dog'"):
        world.rename(world.records[cat], "dog")
    assert (engine.name(cat), list(engine.children(home))) == ("cat", [cat, dog])
    world.rename(world.records[cat], "cat")
    assert engine.entity(engine.path(cat)) == cat
