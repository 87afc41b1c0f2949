"""Terrain beside a plain bitmap of materials, with the same done to both."""

import numpy as np
import pygame
import shapely
from scipy import ndimage

import shardkit as sk

SIZE = 360, 260
COLORS = {"dirt": (200, 0, 0), "stone": (0, 200, 0), "metal": (0, 0, 200)}
NAMES = [None, *COLORS]
_X, _Y = np.meshgrid(np.arange(SIZE[0]) + 0.5, np.arange(SIZE[1]) + 0.5)
_HILLS = [(20, 250), (20, 120), (110, 70), (190, 130), (260, 90), (340, 140), (340, 250)]
_ROCK = [(120, 160), (210, 150), (230, 215), (130, 205)]


def inside(shape):
    return shapely.contains_xy(shape, _X, _Y)


def random_area(chance):
    """As the calls take it, and its pixels."""
    x, y = chance.uniform(45, SIZE[0] - 45), chance.uniform(45, SIZE[1] - 45)
    size, kind = chance.uniform(6, 40), chance.randrange(4)
    if kind == 0:
        return {"circle": size, "at": (x, y)}, inside(shapely.Point(x, y).buffer(size))
    if kind == 1:
        rect = pygame.Rect(x - size, y - 8, 2 * size, chance.randint(4, 40))
        return rect, inside(shapely.box(*rect.topleft, *rect.bottomright))
    ring = [
        sk.Vec2(x, y) + sk.Vec2(size * chance.uniform(0.4, 1), 0).rotated(turn + size)
        for turn in range(0, 360, 60)
    ]
    pixels = inside(shapely.Polygon(ring))
    if kind == 2:
        return ring, pixels
    left, top = int(x) - 42, int(y) - 42
    mask = pygame.Mask((84, 84))
    for row, column in np.argwhere(pixels):
        mask.set_at((column - left, row - top))
    return (mask, (left, top)), pixels


class BitmapTerrain:
    def __init__(self, chunks=60, **more):
        self.engine = engine = sk.Engine()
        engine.particles.enabled = False
        looks = {name: {"color": own, "look": "plain"} for name, own in COLORS.items()}
        engine.define("materials", looks)
        settings = {"material": "dirt", "chunks": chunks, "anchor": "bottom", "islands": "stay"}
        settings |= {
            "regions": [{"polygon": _ROCK, "material": "stone"}],
            "rubble": {"smallest": 25},
        }
        self.land = engine.spawn(shape={"polygon": _HILLS}, destructible=settings | more)
        self.first = inside(shapely.Polygon(_HILLS)) * 1 + inside(shapely.Polygon(_ROCK))
        self.bitmap, self.screen = self.first.copy(), pygame.Surface(SIZE)

    def change(self, chance):
        (area, pixels), roll, calls = random_area(chance), chance.random(), self.engine.destruction
        if roll < 0.45:
            power = chance.choice((None, None, 1, 4))
            calls.carve_area(area, power=power)
            self.bitmap[pixels & (self.bitmap <= {None: 3, 1: 1, 4: 2}[power])] = 0
        elif roll < 0.8:
            material = chance.choice((1, 1, 2, 3))
            calls.fill(area, self.land, NAMES[material])
            self.bitmap[pixels & (self.bitmap == 0)] = material
        else:
            calls.repair(self.land, area)
            self.bitmap = np.where(pixels & (self.bitmap == 0), self.first, self.bitmap)
        self.engine.step()
        loose = [
            e for e in calls.pieces(self.land) if self.engine.get(f"{e}/body.type") != "static"
        ]
        self.engine.despawn_all(loose)  # slivers that are too thin to hang in the air

    def picture(self):
        self.screen.fill("black")
        self.engine.draw(self.screen)
        pixels = pygame.surfarray.array3d(self.screen).swapaxes(0, 1)
        return np.where(pixels.max(axis=2) > 0, pixels.argmax(axis=2) + 1, 0)

    def mask(self):
        mask, _ = self.engine.mask(self.land, pygame.Rect((0, 0), SIZE))
        return pygame.surfarray.array_red(mask.to_surface()).T > 0

    def is_near_an_edge(self):
        low, high = (f(self.bitmap, 3) for f in (ndimage.minimum_filter, ndimage.maximum_filter))
        return low != high

    def assert_agrees(self, chance):
        edges = self.is_near_an_edge()
        for name, wrong in (
            ("picture", self.picture() != self.bitmap),
            ("mask", self.mask() != (self.bitmap > 0)),
        ):
            # Specks under 25 px² fall, and these few pixels are the insides of such.
            assert (wrong & ~edges).sum() < 25, (name, np.argwhere(wrong & ~edges)[:5])
        picture = self.picture()
        for _ in range(300):
            x, y = chance.randrange(SIZE[0]), chance.randrange(SIZE[1])
            if not edges[y, x]:
                assert (
                    self.engine.destruction.material_at((x + 0.5, y + 0.5)) == NAMES[picture[y, x]]
                )
