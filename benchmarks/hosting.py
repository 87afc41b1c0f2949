"""What a game with no physics calls: bursts, moves of Rects, and a map of tiles."""

import itertools
from collections.abc import Iterator

import numpy as np
import pygame
import pymunk

from shardkit import Engine

from . import by_hand
from .measuring import Result, Size, in_turn, repeated, require

_ROOM = (0, -9, 1280, 9), (0, 720, 1280, 9), (-9, 0, 9, 720), (1280, 0, 9, 720)
_LEGEND = {1: {}, 2: {"destructible": {"material": "stone", "chunks": 4}}}


def _enemy() -> pygame.Surface:
    image = pygame.Surface((48, 48), pygame.SRCALPHA)
    pygame.draw.circle(image, "tomato", (24, 24), 23)
    pygame.draw.circle(image, "white", (30, 18), 6)
    return image


def _bursts(size: Size) -> Result:
    engine, image, screen = Engine(), _enemy(), by_hand.new_screen()
    engine.particles.enabled = False
    shards = by_hand.shards_of(engine, engine.burst(image, (0, 0), rubble={"shards": 0}), image)
    rubble, random = by_hand.Rubble(engine.physics.space), np.random.default_rng(0)
    places = (random.random((size.of(10, 2), 2)) * by_hand.SCREEN).tolist()

    def with_engine() -> None:
        for place in places:
            engine.burst(image, place)
        engine.step()
        engine.draw(screen)

    def hand() -> None:
        for place, shard in itertools.product(places, shards):
            speed, spin = shard.center.normalized() * 200, random.uniform(-9, 9)
            rubble.add(shard, shard.center + place, 0.0, speed, spin)
        rubble.frame()

    times = in_turn(
        size.rounds(60),
        lambda: (engine.step(91), with_engine)[-1],
        lambda: (rubble.remove(list(rubble.images)), hand)[-1],
    )
    require(engine.shards.count == len(rubble.images), "there are as many pieces")
    case = f"a frame with {len(places)} bursts of 12 pieces"
    return Result(case, "pymunk bodies and pictures that were cut beforehand", *times)


def _stream(size: Size) -> Result:
    engine, image, screen = Engine(), _enemy(), by_hand.new_screen()
    engine.particles.enabled = False
    shards = by_hand.shards_of(engine, engine.burst(image, (0, 0), rubble={"shards": 0}), image)
    engine.add_walls([pygame.Rect(-9000, 700, 18000, 99)])
    rubble, random = by_hand.Rubble(engine.physics.space), np.random.default_rng(0)
    floor = pymunk.Poly.create_box_bb(rubble.space.static_body, pymunk.BB(-9000, 700, 9000, 799))
    rubble.space.add(floor)
    count, lifetime = size.of(1, 1), 90

    def places() -> list[list[float]]:
        return (random.random((count, 2)) * (1000, 400) + 140).tolist()

    def with_engine() -> None:
        for place in places():
            engine.burst(image, place)
        engine.step()
        engine.draw(screen)

    def hand() -> None:
        for place, shard in itertools.product(places(), shards):
            speed, spin = shard.center.normalized() * 200, random.uniform(-9, 9)
            rubble.add(shard, shard.center + place, 0.0, speed, spin)
            for shape in next(reversed(rubble.images)).shapes:
                shape.filter = pymunk.ShapeFilter(group=1)  # as shards, they pass each other
        rubble.remove(list(rubble.images)[: -lifetime * count * len(shards)])
        rubble.frame()

    in_turn(lifetime + 10, *repeated(with_engine, hand))
    times = in_turn(size.rounds(120), *repeated(with_engine, hand))
    require(abs(engine.shards.count / len(rubble.images) - 1) < 0.1, "there are as many pieces")
    case = f"a frame of {count * 60} bursts a second, with {len(rubble.images):,} pieces about"
    return Result(case, "pymunk bodies and pictures that were cut beforehand", *times, 0.6)


def _flight(size: Size, is_new: bool) -> Result:
    engine, screen, random = Engine(), by_hand.new_screen(), np.random.default_rng(0)
    engine.particles.enabled = False
    engine.settings.gravity = 0, 0
    engine.settings.max_shards = 100_000
    engine.add_walls(pygame.Rect(wall) for wall in _ROOM)
    for place in (random.random((size.of(500, 5), 2)) * (1180, 620) + 50).tolist():
        image = pygame.transform.rotate(_enemy(), random.uniform(0, 360) * is_new)
        engine.burst(image, place, 100, chunks=10, rubble={"lifetime": 1000})
    sprites = pygame.sprite.Group()
    engine.step(30)
    handle = engine.fill_group(sprites)
    blits = [(sprite.image, sprite.rect.topleft) for sprite in sprites]
    handle.disconnect()

    def with_engine() -> None:
        engine.step()
        engine.draw(screen)

    in_turn(size.rounds(120), *repeated(with_engine))
    times = in_turn(size.rounds(60), *repeated(with_engine, lambda: screen.blits(blits, False)))
    require(engine.shards.count == len(blits), "there are as many pictures")
    case = f"a frame of {len(blits):,} shards in flight" + (", no two alike" if is_new else "")
    return Result(case, "only blitting as many pictures", *times, None if is_new else 2)


def _level(side: int) -> np.ndarray:
    """Floors, with gaps, bricks and pillars."""
    random = np.random.default_rng(0)
    rows = np.zeros((side, side), int)
    rows[5::6] = random.choice(3, (len(rows[5::6]), side // 4), p=(0.15, 0.6, 0.25)).repeat(4, 1)
    rows[4::6] = random.random(rows[4::6].shape) < 0.08
    return rows


def _moves(size: Size) -> Result:
    engine, rows, random = Engine(), _level(200), np.random.default_rng(1)
    engine.add_tiles(rows, 32, _LEGEND)
    corners = random.integers(1, 33, (size.of(200, 20), 2)) * (180, 192) + (0, 130)
    heroes = [pygame.Rect(x, y, 20, 30) for x, y in corners.tolist()]
    heroes = [hero for hero in heroes if not engine.physics.entities_in(hero.inflate(-1, -1))]
    move, solid = engine.physics.move_rect, rows.tolist()

    def near(rect: pygame.Rect) -> list[pygame.Rect]:
        columns, lines = (
            range(a // 32, (b - 1) // 32 + 1) for a, b in (rect[::2], rect[1::2]) for b in [a + b]
        )
        return [pygame.Rect(x * 32, y * 32, 32, 32) for y in lines for x in columns if solid[y][x]]

    def slid(rect: pygame.Rect) -> pygame.Rect:
        rect = rect.move(4, 0)
        for tile in near(rect):
            rect.right = tile.left
        rect.y += 6
        for tile in near(rect):
            rect.bottom = tile.top
        return rect

    works = lambda: [move(hero, (4, 6)).rect for hero in heroes], lambda: list(map(slid, heroes))
    require(works[0]() == works[1](), "they come to the same places")
    times = in_turn(size.rounds(200), *repeated(*works))
    return Result(
        f"{len(heroes)} moves of a Rect among tiles", "looking cells up in a grid", *times
    )


def _load(size: Size, name: str, rows: np.ndarray) -> Result:
    def hand() -> object:
        space = pymunk.Space()
        boxes = (pymunk.BB(x, y, x + 32, y + 32) for y, x in (np.argwhere(rows) * 32).tolist())
        space.add(*(pymunk.Poly.create_box_bb(space.static_body, box) for box in boxes))
        return space

    def with_engine() -> object:
        engine = Engine()
        return lambda: (engine.add_tiles(rows.tolist(), 32, _LEGEND), engine.step(), engine)

    times = in_turn(size.rounds(5), with_engine, lambda: hand)
    return Result(
        f"loading {len(rows)} by {len(rows)} tiles, {name}", "a pymunk box for each", *times
    )


def run(size: Size) -> Iterator[Result]:
    yield _stream(size)
    yield _bursts(size)
    yield _flight(size, is_new=False)
    yield _flight(size, is_new=True)
    yield _moves(size)
    side = 20 if size.quick else round(200 * size.scale**0.5 / 4) * 4
    yield _load(size, "of floors", _level(side))
    yield _load(
        size, "of noise", np.random.default_rng(0).choice(3, (side, side), p=(0.5, 0.25, 0.25))
    )
