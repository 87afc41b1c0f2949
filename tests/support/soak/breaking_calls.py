"""The calls that damage, mend and mark what can break."""

import contextlib

import numpy as np
import pygame

import shardkit as sk
from shardkit.engine.hosting.walls import Walls
from shardkit.extend import Influence
from shardkit.systems.destruction import TileGrid
from shardkit.systems.fracture import Radial

from . import values
from .call_table import Keywords, call
from .values import or_junk, point


@call(7)
def damage(game, chance):
    entity, destruction = game.living(chance, sk.Piece), game.engine.destruction
    at = game.engine.physics.middle(entity) + sk.Vec2(*point(chance)) / 12 if entity else sk.Vec2()
    size, way = or_junk(chance, chance.choice((3, 15, 40, 120))), sk.Vec2(*point(chance))
    keys = Keywords(only=or_junk(chance, chance.choice((None, None, None, entity, "enemy"))))
    keys["by"] = game.entity(chance) if chance.random() < 0.3 else None
    spare = or_junk(chance, [game.entity(chance)])
    return chance.choice(
        (
            (destruction.explode, at, size, 2, 300, Keywords(keys, shielded=chance.random() < 0.3)),
            (destruction.carve, or_junk(chance, at), size, keys),
            (destruction.slice, at - way, or_junk(chance, at + way), keys),
            (destruction.slice, at - way, at + way, Keywords(follow=True, spare=spare)),
            (destruction.hit, at, or_junk(chance, 2e6), way, keys),
            (destruction.shatter, game.entity(chance, sk.Piece), size, Keywords(by=keys["by"])),
        )
    )


@call(6)
def reshape(game, chance):
    entity, destruction = game.living(chance, sk.Piece), game.engine.destruction
    at = game.engine.physics.middle(entity) + sk.Vec2(*point(chance)) / 8 if entity else sk.Vec2()
    area, entity = values.area(chance, at), or_junk(chance, entity)
    material = or_junk(chance, chance.choice((None, None, "odd", "metal")))
    return chance.choice(
        (
            (
                destruction.carve_area,
                area,
                Keywords(power=or_junk(chance, chance.choice((None, 2)))),
            ),
            (destruction.fill, area, entity, material),
            (destruction.fill, area, entity, material),
            (destruction.repair, entity, chance.choice((None, area))),
            (destruction.paint, or_junk(chance, values.picture(chance)), or_junk(chance, at)),
        )
    )


def a_wall(engine, chance, otherwise):
    walls = [(entity, list(box)) for entity, walls in engine.query(Walls) for box in walls.boxes]
    if not walls:
        return engine.add_walls([otherwise]), otherwise
    entity, box = chance.choice(walls)
    return entity, or_junk(chance, box)


@call(5)
def without_physics(game, chance):
    engine, image = game.engine, or_junk(chance, values.picture(chance))
    rect = pygame.Rect(point(chance), (chance.randint(1, 90), 25))
    sprite = pygame.sprite.Sprite()
    sprite.image, sprite.rect = image, rect
    legend = {
        "#": or_junk(chance, {"body": {}, "sprite": {"image": image}}),
        "b": {"destructible": values.destructible(chance)},
        "c": {"prefab": chance.choice(game.PREFABS)},
    }
    rows = or_junk(chance, ["".join(chance.choices("##bbbc   ", k=4)) for _ in range(2)])
    level, cell = game.entity(chance, TileGrid), [chance.randrange(3) for _ in range(2)]
    breakable = {"destructible": values.destructible(chance)} if chance.random() < 0.5 else {}
    return chance.choice(
        (
            (
                engine.burst,
                sprite,
                None,
                or_junk(chance, 200),
                Keywords(values.destructible(chance)),
            ),
            (engine.follow, or_junk(chance, sprite), Keywords(breakable)),
            (engine.add_walls, [rect, or_junk(chance, rect.move(9, 9))]),
            (engine.remove_wall, *a_wall(engine, chance, rect)),
            (engine.add_tiles, rows, or_junk(chance, 30), legend, or_junk(chance, point(chance))),
            (engine.add_tiles, rows, 30, legend, (-60, 60)),
            (engine.add_tiles, rows, 30, legend, (-60, 60), Keywords(collapse=True)),
            (engine.add_tiles, rows, 30, legend, (200, 0), Keywords(collapse=or_junk(chance, 1))),
            (engine.set_tile, level, *cell, or_junk(chance, chance.choice("#bc "))),
            (engine.destruction.shatter_tiles, or_junk(chance, rect.inflate(150, 150))),
            (engine.physics.move_rect, or_junk(chance, rect), or_junk(chance, point(chance)), 5),
        )
    )


@call(2)
def fuse(game, chance):
    """With the nearest, or else with anything."""
    engine, a = game.engine, game.living(chance, sk.Piece)
    near = []
    with contextlib.suppress(sk.SceneError):  # there is none, or its body is being removed
        near = [each for each in engine.physics.overlapping(a) if engine.has(each, sk.Piece)]
    b = chance.choice(near) if near else game.entity(chance, sk.Piece)
    return engine.destruction.fuse, *chance.sample((a, or_junk(chance, b)), 2)


@call(2)
def spawn_against(game, chance):
    """Something to fuse."""
    at = game.engine.physics.middle(a) if (a := game.living(chance, sk.Piece)) else sk.Vec2()
    place = {"position": at + sk.Vec2(*point(chance)) / 12, "angle": chance.choice((0, 40))}
    keys = {"shape": values.outline(chance), "destructible": values.destructible(chance)}
    return game.engine.spawn, Keywords(keys, transform=place)


@call()
def damage_family(game, chance):
    def damage(entity):
        game.engine.destruction.family(entity).damage(Radial(point(chance), 5, 300, damage=2.0))

    return damage, game.entity(chance, sk.Piece)


@call(3)
def use_chunks(game, chance):
    calls, entity = game.engine.destruction, game.entity(chance, sk.Piece)
    is_a_piece = game.exists(entity) and game.engine.has(entity, sk.Piece)
    count = len(calls.chunks(entity)) if is_a_piece else 1
    numbers = np.random.default_rng(chance.randrange(999)).random(count)
    blame = Keywords(cause=or_junk(chance, "rot"), by=game.living(chance))
    return chance.choice(
        (
            (calls.chunks, entity),
            (calls.set_chunk_values, entity, "rot", or_junk(chance, numbers)),
            (calls.tint, entity, or_junk(chance, np.outer(numbers, (0, 255, 0, 255)))),
            (calls.weaken, entity, or_junk(chance, numbers * 2), blame),
            (calls.remove_chunks, entity, or_junk(chance, numbers < 0.4), blame),
        )
    )


@call()
def use_body_arrays(game, chance):
    physics = game.engine.physics
    if chance.random() < 0.3:
        return physics.bodies_in, or_junk(chance, (-200, -200, 200, 200))
    forces = or_junk(chance, (chance.uniform(-9e3, 9e3), 0))
    return physics.apply_forces, physics.bodies_in().entities, forces, chance.random() < 0.5


@call(3)
def use_the_elements(game, chance):
    engine, at, piece = game.engine, point(chance), game.entity(chance, sk.Piece)
    having = Keywords(having=or_junk(chance, "burn_time"), most=or_junk(chance, 4))
    return chance.choice(
        (
            (engine.fire.ignite, or_junk(chance, at), or_junk(chance, 150)),
            (engine.fire.ignite, at, 400, Keywords(by=game.entity(chance))),
            (engine.fire.douse, at, or_junk(chance, 60)),
            (engine.water.pour, or_junk(chance, at), or_junk(chance, 3000)),
            (engine.destruction.soften, piece, or_junk(chance, 0.9)),
            (engine.destruction.wake_tiles, or_junk(chance, {"circle": 90, "at": at}), having),
        )
    )


@call(1.5)
def ask_of_the_elements(game, chance):
    engine, physics, at = game.engine, game.engine.physics, point(chance)
    points = np.array([complex(*at)])
    return chance.choice(
        (
            (engine.fire.burning, game.entity(chance)),
            (engine.water.depth, or_junk(chance, at)),
            (getattr, engine.water, "area"),
            (engine.destruction.materials, game.entity(chance, sk.Piece)),
            (engine.destruction.add_loads, or_junk(chance, lambda _: [])),
            (physics.add_influence, or_junk(chance, Influence())),
            (physics.carrier, game.entity(chance)),
            (physics.gravity_at, or_junk(chance, at), game.living(chance)),
            (physics.wind_at, or_junk(chance, at)),
            (physics.gravities_at, points),
            (physics.depths_at, points),
            (physics.scale_for, engine.settings),
            (physics.static_matter,),
        )
    )
