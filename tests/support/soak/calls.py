"""Every public call that changes the world, but for those in `breaking_calls.py`.

A new call, component or part belongs here. Those that are registered are found by themselves.
"""

import contextlib

import esper
import pygame
import pymunk
from workshop import Kit

import shardkit as sk
from examples.weather_plugin import Weather
from shardkit.systems.control.goals import NumberValue

from . import values
from .call_table import Keywords, call
from .values import NAMES, TAGS, or_junk, point


def _types(game, category):
    return list(game.engine.registered()[category])


def _parts(game, chance):
    entries = chance.sample(_types(game, "parts"), chance.choice((1, 1, 2)))
    return {e.name: {"type": e.name, **values.fields(game, chance, e.record)} for e in entries}


def _description(game, chance):
    keys = {"transform": {"position": point(chance), "angle": chance.choice((0, 0, 25))}}
    kind = chance.random()
    if kind < 0.8:
        keys["shape"] = values.outline(chance)
    elif kind < 0.9:
        keys["sprite"] = {"image": chance.choice((values.picture(chance), "dot.png"))}
    if chance.random() < 0.7:
        body_type = chance.choice(("dynamic",) * 4 + ("static", "kinematic"))
        keys["body"] = {"type": body_type, "velocity": (0, chance.choice((0, 0, 900)))}
    if chance.random() < 0.5:
        keys["destructible"] = values.destructible(chance)
    if chance.random() < 0.4:
        entry = chance.choice(_types(game, "components"))
        keys[entry.name] = values.fields(game, chance, entry.record)
    if chance.random() < 0.2:
        keys["subsystems"] = {chance.choice(NAMES[:3]): _parts(game, chance)}
    if chance.random() < 0.25:
        keys["rules"] = values.rules(chance)
    if chance.random() < 0.3:
        keys["tags"] = chance.choice(TAGS)
    if chance.random() < 0.08:
        keys[chance.choice(list(keys))] = chance.choice(values.JUNK)
    return keys


@call(5)
def spawn(game, chance):
    keys = _description(game, chance)
    if chance.random() < 0.2:
        keys["children"] = {chance.choice(NAMES): _description(game, chance)}
    name = chance.choice(NAMES) if chance.random() < 0.3 else None
    parent = game.entity(chance) if chance.random() < 0.2 else None
    return game.engine.spawn, None, name, Keywords(keys, parent=parent)


@call(2)
def spawn_prefab(game, chance):
    prefab = or_junk(chance, chance.choice(game.PREFABS))
    return game.engine.spawn, prefab, Keywords(transform={"position": point(chance)})


@call(3)
def spawn_any_type(game, chance):
    """On a plain body, and with few fields, so that it is seldom refused."""
    entry = chance.choice(_types(game, "components") + _types(game, "parts"))
    keys = {"transform": {"position": point(chance)}, "shape": {"box": (20, 12)}, "body": {}}
    fields = values.fields(game, chance, entry.record, 0.1)
    if issubclass(entry.cls, sk.Part):
        parts = {"drive": {"type": "drive"}} if entry.name.startswith("move_") else {}
        keys["subsystems"] = {"gear": parts | {entry.name: {"type": entry.name, **fields}}}
    else:
        keys[entry.name] = fields
    return game.engine.spawn, Keywords(keys)


@call(3)
def spawn_joint(game, chance):
    joint = values.fields(game, chance, sk.record_of(sk.Joint), 0.12)
    joint |= {"type": chance.choice(list(sk.JointType)), "a": game.entity(chance, sk.Body)}
    joint |= {"b": game.entity(chance, sk.Body)} if chance.random() < 0.6 else {}
    return game.engine.spawn, Keywords(joint=joint)


@call(0.3)
def spawn_built(game, chance):
    batch = [[sk.Transform(point(chance))], [chance.choice((sk.Transform(), sk.Transform))]]
    return game.engine.spawn_built, batch, chance.choice(((), TAGS, [3]))


@call(2)
def adopt(game, chance):
    if game.hosting == "own":  # which is kept fit to be simulated again
        return game.engine.adopt, chance.choice(values.JUNK)
    body = game.host_body(chance)
    image = values.picture(chance) if chance.random() < 0.5 else None
    return game.engine.adopt, body, image, Keywords(values.destructible(chance))


@call(3)
def despawn(game, chance):
    return game.engine.despawn, game.entity(chance), chance.random() < 0.3


@call()
def despawn_all(game, chance):
    return game.engine.despawn_all, or_junk(chance, [game.entity(chance) for _ in range(3)])


@call(3)
def reset(game, chance):
    return game.engine.reset, game.entity(chance)


@call()
def set_tags(game, chance):
    return game.engine.set_tags, game.entity(chance), or_junk(chance, chance.sample(TAGS, 2))


@call(2)
def set_parent(game, chance):
    return game.engine.set_parent, game.entity(chance), chance.choice((None, game.entity(chance)))


def _component(game, chance):
    entry = chance.choice(_types(game, "components"))
    common = {
        "shape": lambda: sk.Shape(**values.outline(chance)),
        "destructible": lambda: sk.Destructible(chunks=5, anchor=chance.choice(((), ("bottom",)))),
        "body": sk.Body,
        "joint": lambda: sk.Joint(b=game.entity(chance, sk.Body)),
    }
    if chance.random() < 0.1:
        return chance.choice((entry.cls, None))
    with contextlib.suppress(sk.SceneError, AttributeError, TypeError, ValueError):
        if chance.random() < 0.5:
            return chance.choice(list(common.values()))()
        return entry.cls(**values.fields(game, chance, entry.record))
    return sk.Sprite()


def _own_type(game, chance, entity):
    known = game.exists(entity) and game.engine.components(entity)
    return type(chance.choice(known)) if known else sk.Body


@call(3)
def add_component(game, chance):
    return game.engine.add_component, game.entity(chance), _component(game, chance)


@call(4)
def remove_component(game, chance):
    entity = game.entity(chance)
    return game.engine.remove_component, entity, or_junk(chance, _own_type(game, chance, entity))


@call(is_partial=True)
def esper_world(game, chance):
    entity, component = game.living(chance), _component(game, chance)
    component = Kit() if isinstance(component, Kit) else component  # esper's are taken as they are
    cls = _own_type(game, chance, entity)
    change = chance.choice(
        (
            lambda: esper.create_entity(component),
            lambda: entity and esper.delete_entity(entity),
            lambda: entity and esper.add_component(entity, component),
            lambda: game.engine.has(entity, cls) and esper.remove_component(entity, cls),
        )
    )

    def in_esper():
        with game.engine.esper_world():
            change()

    return (in_esper,)


@call(2)
def add_subsystem(game, chance):
    name, parts = chance.choice(NAMES), or_junk(chance, _parts(game, chance))
    return game.engine.add_subsystem, game.entity(chance), or_junk(chance, name), parts


def _subsystem(game, chance):
    parts = game.engine.parts()
    if parts and chance.random() < 0.9:
        return (part := chance.choice(parts)).entity, part.subsystem.name
    return game.entity(chance), or_junk(chance, chance.choice(NAMES), 0.4)


@call()
def remove_subsystem(game, chance):
    return game.engine.remove_subsystem, *_subsystem(game, chance)


@call()
def enable_subsystem(game, chance):
    return game.engine.enable_subsystem, *_subsystem(game, chance), chance.random() < 0.5


def _field(game, chance):
    entity = game.living(chance)
    shared = chance.choice(("settings", "settings", "wind", "."))
    path = shared if entity is None or chance.random() < 0.08 else str(entity)
    return chance.choice(game.engine.inspect(path) or game.engine.inspect("settings"))


@call(10)
def set_field(game, chance):
    field = _field(game, chance)
    value = or_junk(chance, values.of_kind(game, chance, field.kind))
    return game.engine.set, or_junk(chance, field.path, 0.02), value


@call(2)
def assign(game, chance):
    cls = chance.choice((sk.Transform, sk.Body, sk.Body, sk.Joint, sk.Shape, sk.Sprite))
    field = chance.choice(list(sk.record_of(cls).fields.values()))
    value = or_junk(chance, values.of_kind(game, chance, field.kind))
    if cls is sk.Transform and chance.random() < 0.3:
        return game.on_component(chance, cls, setattr, "world_position", point(chance))
    return game.on_component(chance, cls, setattr, field.name, value)


@call(2)
def link(game, chance):
    target = _field(game, chance)
    others = [_field(game, chance) for _ in range(25)]
    alike = [own.path for own in others if type(own.kind) is type(target.kind)]
    sources = [f"/{path}" for path in alike[: chance.randrange(3)]]
    return game.engine.link, target.path, *(or_junk(chance, each) for each in sources)


@call()
def push(game, chance):
    force, at = or_junk(chance, (chance.choice((50, 4e3, 1e24)), -900)), point(chance)
    method = chance.choice((sk.Body.apply_force, sk.Body.apply_impulse, sk.Body.apply_torque))
    arguments = [or_junk(chance, 5e4)] if method is sk.Body.apply_torque else [force, at]
    return game.on_component(chance, sk.Body, method, *arguments)


@call()
def allow(game, chance):
    entities, physics = [game.entity(chance) for _ in range(2)], game.engine.physics
    if chance.random() < 0.5:
        return physics.let_pass, or_junk(chance, entities), or_junk(chance, 0.2)
    return physics.lubricate, or_junk(chance, entities), or_junk(chance, 0.1), 0.2


@call()
def throw(game, chance):
    style = sk.ParticleSystem(lifetime=or_junk(chance, 0.3), image=chance.choice((None, "dot.png")))
    places = or_junk(chance, [point(chance)])
    return game.engine.particles.throw, style, places, (5, 9), or_junk(chance, 2)


@call()
def emit(game, chance):
    hurt = sk.HurtEvent(game.living(chance) or 1, chance.choice((5, 500)), game.living(chance))
    if chance.random() < 0.3:
        return game.engine.replace_event, hurt, object()
    return game.engine.emit, chance.choice((hurt, hurt, object(), sk.HurtEvent))


@call()
def define(game, chance):
    material = values.fields(game, chance, sk.record_of(sk.Material))
    return game.engine.define, *chance.choice(
        (
            ("materials", {chance.choice(("odd", "wood")): material}),
            ("prefabs", {"odd": _description(game, chance)}),
            (or_junk(chance, "subsystems"), or_junk(chance, {"odd": _parts(game, chance)})),
        )
    )


@call(0.5)
def gust(game, chance):
    """A plugin's own recorded call."""
    return game.engine.service(Weather).gust, or_junk(chance, point(chance))


@call(0.5)
def draw_random(game, chance):
    def draw(stream):
        game.engine.random(stream).random()

    return draw, or_junk(chance, "game")


@call(0.5)
def press(game, chance):
    kind = chance.choice((pygame.KEYDOWN, pygame.KEYUP, pygame.MOUSEMOTION))
    return game.engine.process_event, pygame.event.Event(kind, key=pygame.K_d, pos=(30, 40))


@call(0.7)
def register(game, chance):
    """Whatever is taken here is used in later ticks."""
    engine, junk = game.engine, chance.choice(values.JUNK[:-2])
    return chance.choice(
        (
            (engine.add_system, junk),
            (engine.add_system, lambda *_: None, "physics", Keywords(order=junk)),
            (engine.add_processor, chance.choice((junk, esper.Processor))),
            (engine.on, sk.SpawnEvent, lambda _: None, Keywords(order=junk)),
            (engine.on, chance.choice((sk.Impact, sk.CollisionEndEvent)), lambda _: None),
            (engine.observe, _field(game, chance).path, chance.choice((junk, lambda _: None))),
            (engine.watch, sk.Body, Keywords(added=junk)),
            (engine.register_store, "odd", chance.choice((junk, sk.Store))),
            (engine.add_world_repository, chance.choice(("odd", "wind")), junk),
            (engine.add_world_repository, "score", NumberValue),
            (engine.post_events, chance.choice((junk, sk.SplitEvent))),
            (engine.renderer.add_painter, junk),
            (engine.register_section, "odd", junk),
            (engine.extend_section, "materials", junk),
            (engine.destruction.pass_to_pieces, chance.choice((junk, Kit))),
            (engine.register_component, "odd", junk),
            (engine.fill_group, chance.choice((junk, pygame.sprite.Group()))),
        )
    )


@call(1.5, waits=True)
def save(game, chance):
    path = game.folder / chance.choice(("slot", "slot", "scene.yaml", "no/slot"))
    return game.engine.save, path, chance.random() < 0.4


@call(1.5, waits=True)
def restore(game, chance):
    source = chance.choice((game.folder / "slot", game.folder / "dot.png", *game.snapshots[-2:]))
    return game.engine.restore, source


@call(0.5, waits=True)
def rewind(game, chance):
    return game.timeline.rewind, chance.choice((0, 0.2))


@call(0.4, waits=True)
def load_scene(game, chance):
    return game.engine.load_scene, game.folder / chance.choice(("scene.yaml", "scene.yaml", "none"))


@call(4, waits=True)
def reload_scene(game, chance):
    game.edit_scene(chance)
    return (game.engine.reload_scene,)


@call(0.1, waits=True)
def clear(game, chance):
    return (game.engine.clear,)


@call(0.5)
def step(game, chance):
    """From anywhere but the top it is refused."""
    return chance.choice(((game.engine.step, or_junk(chance, 2)), (game.engine.update, 0.03)))


@call(0.5)
def reserve_id(game, _):
    return (game.engine.reserve_id,)


@call(2.5)
def look(game, chance):
    """These change nothing, but must not abort in a handler."""
    engine, physics, at = game.engine, game.engine.physics, point(chance)
    entity = game.entity(chance, sk.Body)
    return chance.choice(
        (
            (physics.ray, at, point(chance)),
            (physics.entities_in, (*at, at[0] + 80, at[1] + 80)),
            (physics.near, at, 50),
            (physics.overlapping, entity),
            (physics.touching, entity),
            (physics.entered, entity),
            (physics.core.loads_on, entity),
            (engine.destruction.stress, entity),
            (engine.destruction.material_at, or_junk(chance, at)),
            (engine.mask, entity, pygame.Rect(at, (30, 30))),
            (engine.bounds, entity),
            (engine.state_hash,),
            (game.draw, chance),
        )
    )


@call()
def host_changes_its_space(game, chance):
    """What a host may do with no call of ours."""
    entity = game.living(chance, sk.Body)

    def change():
        if game.hosting == "own" or entity is None or game.is_in_handler:
            return
        space, body = game.engine.physics.space, game.engine.physics.body(entity)
        if body.space is not space:
            return
        if chance.random() < 0.4:
            space.remove(*(own for own in body.constraints if own in space.constraints))
            game.remove_from_space(body)
        elif body.body_type == pymunk.Body.DYNAMIC:
            space.add(pymunk.PivotJoint(space.static_body, body, body.position))

    return (change,)
