"""What a game would do with only pygame, pymunk and shapely, for the same picture and physics."""

import itertools
import math
from typing import Any

import numpy as np
import pygame
import pymunk
import shapely

from shardkit import Engine

from .scenery import DT, empty_like

SCREEN = 1280, 720
_CELL = 100
_CLEAR = 0, 0, 0, 0


def new_screen() -> pygame.Surface:
    return pygame.Surface(SCREEN, depth=32)


def picture(size: tuple[int, int], destructible: dict[str, Any]) -> pygame.Surface:
    """Of a whole box, as we draw it."""
    engine, image = Engine(), pygame.Surface(size, pygame.SRCALPHA)
    place = {"position": (size[0] / 2, size[1] / 2)}
    engine.spawn(transform=place, shape={"box": size}, destructible=destructible)
    engine.draw(image)
    return image


class Ground:
    """One image to erase from, and a grid of outlines that are triangulated for pymunk."""

    def __init__(self, model: pymunk.Space, image: pygame.Surface) -> None:
        self.space, self.image, self.screen = empty_like(model), image, new_screen()
        self.outlines, self.shapes = {}, {}
        for cell in itertools.product(*(range(side // _CELL) for side in image.get_size())):
            x, y = np.multiply(cell, _CELL)
            self._fill(cell, shapely.box(x, y, x + _CELL, y + _CELL))

    def _fill(self, cell: tuple[int, ...], outline: shapely.Geometry) -> None:
        closed = shapely.get_coordinates(shapely.constrained_delaunay_triangles(outline)).tolist()
        made = [
            pymunk.Poly(self.space.static_body, closed[at : at + 3])
            for at in range(0, len(closed), 4)
        ]
        for shape in made:
            shape.friction = 0.9
        self.space.remove(*self.shapes.get(cell, ()))
        self.space.add(*made)
        self.outlines[cell], self.shapes[cell] = outline, made

    def carve(self, point: tuple[float, float], radius: float) -> None:
        pygame.draw.circle(self.image, _CLEAR, point, radius)
        hole = shapely.Point(point).buffer(radius, quad_segs=8)
        left, top, right, bottom = (int(edge // _CELL) for edge in hole.bounds)
        for cell in itertools.product(range(left, right + 1), range(top, bottom + 1)):
            if cell in self.outlines and hole.intersects(self.outlines[cell]):
                self._fill(cell, (self.outlines[cell] - hole).simplify(0.1))

    def frame(self, scroll: tuple[float, float]) -> None:
        self.space.step(DT)
        self.screen.blit(self.image, (-scroll[0], -scroll[1]))


class Shard:
    """A chunk's corners and picture, both about its centre, which are made while loading."""

    def __init__(self, outline: shapely.Geometry, image: pygame.Surface) -> None:
        self.center = pymunk.Vec2d(outline.centroid.x, outline.centroid.y)
        corners = shapely.get_coordinates(outline)[1:] - self.center
        self.corners, self.mass = corners.tolist(), outline.area * 0.004
        self.moment = pymunk.moment_for_poly(self.mass, self.corners)
        half = np.abs(corners).max(axis=0) + 1
        self.image = pygame.Surface(half * 2, pygame.SRCALPHA)
        pygame.draw.polygon(self.image, "white", (corners + half).tolist())
        middle = np.add(self.center, image.get_rect().center)
        self.image.blit(image, half - middle, special_flags=pygame.BLEND_RGBA_MULT)


def shards_of(engine: Engine, entity: int, image: pygame.Surface) -> list[Shard]:
    """Our own chunks, so that both sides have the same."""
    family = engine.destruction.family(entity)
    return [Shard(family.polygon(chunk), image) for chunk in range(len(family.chunks))]


class Rubble:
    """Loose bodies, each turned and blitted in every frame."""

    def __init__(self, model: pymunk.Space) -> None:
        self.space, self.screen = empty_like(model), new_screen()
        self.images: dict[pymunk.Body, pygame.Surface] = {}

    def add(self, shard: Shard, position: Any, angle: float, velocity: Any, spin: float) -> None:
        body = pymunk.Body(shard.mass, shard.moment)
        body.position, body.angle = position, angle
        body.velocity, body.angular_velocity = velocity, spin
        shape = pymunk.Poly(body, shard.corners)
        shape.friction, shape.elasticity = 0.7, 0.1
        self.space.add(body, shape)
        self.images[body] = shard.image

    def remove(self, bodies: list[pymunk.Body]) -> None:
        for body in bodies:
            self.space.remove(*body.shapes, body)
            del self.images[body]

    def frame(self) -> None:
        self.space.step(DT)
        self._draw()

    def _draw(self) -> None:
        turn = pygame.transform.rotate
        turned = (
            (turn(image, -math.degrees(body.angle)), body) for body, image in self.images.items()
        )
        self.screen.blits(
            [(image, image.get_rect(center=body.position)) for image, body in turned], False
        )


class Wall(Rubble):
    """One image, and a static shape for each chunk."""

    def __init__(
        self, model: pymunk.Space, shards: list[Shard], image: pygame.Surface, middle: Any
    ) -> None:
        super().__init__(model)
        self.shards, self.image, self.middle = shards, image.copy(), middle
        self.places = np.array([shard.center + middle for shard in shards])
        self.shapes = [
            pymunk.Poly(self.space.static_body, (place + shard.corners).tolist())
            for place, shard in zip(self.places, shards, strict=True)
        ]
        self.space.add(*self.shapes)

    def knock_out(self, point: Any, count: int, velocity: Any) -> None:
        for at in np.argpartition(((self.places - point) ** 2).sum(axis=1), count)[:count].tolist():
            shard, self.places[at] = self.shards[at], np.inf
            self.space.remove(self.shapes[at])
            middle = shard.center + self.image.get_rect().center
            pygame.draw.polygon(self.image, _CLEAR, [middle + corner for corner in shard.corners])
            self.add(shard, shard.center + self.middle, 0, velocity, at % 5 - 2)

    def frame(self) -> None:
        self.space.step(DT)
        self.remove([body for body in self.images if body.position.y > SCREEN[1] + 50])
        self.screen.blit(self.image, self.image.get_rect(center=self.middle))
        self._draw()
