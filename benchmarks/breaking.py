"""Walls that are hit and crates that shatter, ticked and drawn, beside pieces cut beforehand."""

import math
from collections.abc import Iterator

import numpy as np
import pymunk
import shapely

from shardkit import Engine

from . import by_hand
from .measuring import Result, Size, in_turn, require, timed

_WALL_BY_HAND = "a static shape and a picture for each chunk"


class EngineGame:
    def __init__(self, **settings: object) -> None:
        self.engine, self.screen = Engine(settings=settings), by_hand.new_screen()
        self.engine.particles.enabled = False

    def frame(self) -> None:
        self.engine.step()
        self.engine.draw(self.screen)


class Walls:
    """The same stone wall twice. Its top left corner is in view, however large it is."""

    def __init__(self, size: Size) -> None:
        extent, self.game = (size.of(800, 300), 500), EngineGame(bounds=(-50, -1e4, 1e5, 770))
        stone = {"material": "stone", "chunks": size.of(1000, 375), "anchor": "bottom"}
        engine, middle = self.game.engine, (240 + extent[0] / 2, 470)
        self.wall = engine.spawn(
            transform={"position": middle}, shape={"box": extent}, destructible=stone
        )
        image = by_hand.picture(extent, stone)
        shards = by_hand.shards_of(engine, self.wall, image)
        self.hand_made = by_hand.Wall(engine.physics.space, shards, image, middle)
        self._known = {self.wall}
        self.frame()

    def frame(
        self, point: object = None, velocity: object = None, order: object = None
    ) -> tuple[float, float, int]:
        """What it took on each side, and how many chunks came free."""
        engine_time = timed(order or int) + timed(self.game.frame)
        new = set(self.game.engine.destruction.pieces(self.wall)) - self._known
        self._known |= new
        freeing = timed(lambda: self.hand_made.knock_out(point, len(new), velocity)) if order else 0
        return engine_time, freeing + timed(self.hand_made.frame), len(new)

    def blast(self, point: tuple[float, float]) -> tuple[float, float, int]:
        engine = self.game.engine
        row = self.frame(
            point, (0, -150), lambda: engine.destruction.explode(point, 80, impulse=400)
        )
        engine.despawn_all(set(engine.destruction.pieces(self.wall)) - {self.wall})
        self.hand_made.remove(list(self.hand_made.images))
        self.frame()
        return row

    def shoot(self, y: float) -> tuple[float, float, int]:
        engine = self.game.engine
        hits = engine.physics.ray((200, y), (1e4, y))
        point = next(hit.point for hit in hits if hit.entity == self.wall)
        return self.frame(point, (-90, 0), lambda: engine.destruction.hit(point, 3e6, (1, 0)))


def blasts(size: Size) -> Result:
    rows = []
    for number in range(1 if size.quick else 10):
        walls = Walls(size)
        rows += [
            walls.blast((x + 4 * number, 230)) for x in range(330, 500 if size.quick else 960, 120)
        ]
    engine_times, hand_times, freed = np.transpose(rows).tolist()
    require(10 <= np.median(freed) <= 25, "a blast frees 10 to 25 chunks")
    case = f"a blast that frees {np.median(freed):.0f} of a wall's {size.of(1000, 375):,} chunks"
    return Result(case, _WALL_BY_HAND, engine_times, hand_times, 4.5)


def gunfire(size: Size) -> Result:
    means = []
    for seed in range(1 if size.quick else 7):
        walls, random = Walls(size), np.random.default_rng(seed)
        frames = range(9 if size.quick else 180)
        rows = [walls.frame() if n % 3 else walls.shoot(random.uniform(230, 660)) for n in frames]
        require(sum(row[2] for row in rows) >= len(rows) / 6, "the bullets free chunks")
        means.append(np.mean(rows, axis=0)[:2])
    case = "the mean frame while 20 bullets a second chip a wall"
    return Result(case, _WALL_BY_HAND, *np.transpose(means).tolist(), 2.5)


def crates(size: Size) -> Result:
    count, wood = size.of(50, 3), {"material": "wood", "chunks": 12}
    game, image = EngineGame(gravity=(0, 0), max_pieces=12 * count), by_hand.picture((64, 64), wood)
    engine, hand_made = game.engine, by_hand.Rubble(game.engine.physics.space)
    shards = by_hand.shards_of(
        engine, engine.spawn(shape={"box": (64, 64)}, destructible=wood), image
    )
    whole = by_hand.Shard(shapely.box(-32, -32, 32, 32), image)
    places = [(100 + n % 10 * 120, 100 + n // 10 * 130, n * 37 % 360) for n in range(count)]

    def our_trial() -> object:
        engine.despawn_all(engine.entities())
        fields = {
            "shape": {"box": (64, 64)},
            "body": {"angular_velocity": 90},
            "destructible": wood,
        }
        ids = [
            engine.spawn(transform={"position": place[:2], "angle": place[2]}, **fields)
            for place in places
        ]
        game.frame()
        return lambda: ([engine.destruction.shatter(entity) for entity in ids], game.frame())

    def shatter() -> None:
        boxes: list[pymunk.Body] = list(hand_made.images)
        hand_made.remove(boxes)
        for box in boxes:
            for shard in shards:
                at = box.local_to_world(shard.center)
                hand_made.add(
                    shard, at, box.angle, box.velocity_at_world_point(at), box.angular_velocity
                )
        hand_made.frame()

    def their_trial() -> object:
        hand_made.remove(list(hand_made.images))
        for x, y, angle in places:
            hand_made.add(whole, (x, y), math.radians(angle), (0, 0), math.pi / 2)
        hand_made.frame()
        return shatter

    times = in_turn(size.rounds(30), our_trial, their_trial)
    require(engine.physics.body_count == len(hand_made.images) == 12 * count, "each breaks into 12")
    case = f"{count:,} crates that shatter into {12 * count:,} pieces at once"
    return Result(case, "shapes and pictures that are cut beforehand", *times, 1.5)


def run(size: Size) -> Iterator[Result]:
    return (measure(size) for measure in (blasts, gunfire, crates))
