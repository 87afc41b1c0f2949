"""Bursts a picture straight into shards. It traces no outline, and makes no family or entity."""

import math

import numpy as np
import pymunk
import shapely

from ....ecs import App
from ....psr import SceneError, Vec2
from ....psr.errors import warn
from ...fracture import Asset, FractureError, Pattern
from ...geometry import Geometry, GeometryError, Polygons, Window, rasterize
from ...images import Pixels, RecentValues, Sprite, solid_mask
from ...physics import Physics, Points, Shape
from ...shards import (
    NEVER,
    Form,
    Forms,
    Motions,
    ShardFlight,
    ShardTable,
    forms_of_pixels,
    padded_outline,
)
from ..dust import Dust
from ..families import Assets
from ..families.assets import Looks
from ..model import Cause, DestroyedEvent, Destructible, SplitEvent
from .figures import MOST_PIECES
from .scatter import kicks
from .shard_maker import look_of

_KEPT_CUTS = 256
_SAMPLES = 20
"""A picture is measured by at least this many of its pixels for each shard."""
_LEAST_SAMPLES = 2000
_MOST_EVENED = 100
"""More sites than this are left where chance put them."""


class PictureBurster:
    """Makes the shards of a burst."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._physics = app.service(Physics)
        self._table = app.service(ShardTable)
        self._cuts = RecentValues[Forms](_KEPT_CUTS)

    def burst(
        self, sprite: Sprite, center: Vec2, speed: float, velocity: Vec2, settings: Destructible
    ) -> int:
        """Adds the shards, and returns an id for the events to name, which no entity will have.

        Raises `SceneError`, and then nothing has changed.
        """
        app = self._app
        name = settings.material or "wood"
        material = self._physics.material(name)
        look = look_of(app, sprite, material, settings.rubble)
        assert isinstance(look.image, Pixels)
        forms = self._forms(sprite, look.image, settings)
        areas = forms.measures[:, Form.MASS]
        forms = forms.select(areas >= min(settings.rubble.smallest or 0.0, areas.max()))
        measures = forms.measures.astype(float)
        masses = measures[:, Form.MASS] * material.density
        forms.measures[:, Form.MASS] = masses

        places = forms.centers + complex(*center)
        gyrations = (measures[:, Form.LONG] ** 2 + measures[:, Form.SHORT] ** 2) / 3
        velocities, spins = kicks(app, places, masses, gyrations, speed)
        motions = Motions(places, velocities + complex(*velocity), np.zeros(len(places)), spins)
        with app.batch():
            source = app.reserve_id()
            expires = settings.rubble.expiry(app) or NEVER
            self._table.add(
                [look] * len(places), forms, _clear_of_walls(app, center, motions), expires
            )
            # The cracks are about as long as the shards are.
            cracks = 2 * measures[:, Form.LONG] * np.exp(1j * measures[:, Form.AXIS])
            app.service(Dust).along_cracks(name, sprite, places - cracks / 2, cracks)
            energy = min(material.toughness * settings.strength, 1e18) * float(abs(cracks).sum())
            app.emit(SplitEvent(source, source, (), center, name, Cause.SHATTER, energy))
            app.emit(DestroyedEvent(source, center, name, Cause.SHATTER))
        return source

    def _forms(self, sprite: Sprite, image: Pixels, settings: Destructible) -> Forms:
        app = self._app
        y_up = self._physics.is_y_up(app.settings)
        x, y = sprite.scale_xy
        scale = x, -y if y_up else y
        is_plain = not (settings.sites or settings.clusters or settings.regions or settings.asset)
        if settings.pattern is Pattern.VORONOI and is_plain:
            if settings.chunks > MOST_PIECES:
                warn(f"a burst has at most {MOST_PIECES:,} pieces")
            cells = min(settings.chunks, MOST_PIECES), app.settings.seed, settings.seed
            return self._cuts.get((image.key, scale, cells), lambda: _cut(image, scale, cells))
        if settings.pattern is Pattern.IMPACT:  # It cracks as if it were struck in the middle.
            settings.pattern = Pattern.RADIAL
        left, top, right, bottom = _visible_window(image)
        height, width, _ = image.rgba.shape
        corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
        box = Shape(
            polygon=tuple(
                Vec2(*corner) for corner in ((corners - (width / 2, height / 2)) * scale).tolist()
            )
        )
        try:
            asset = (
                app.service(Assets)
                .build(settings, Looks(box, sprite, app.root, app.settings, y_up))
                .asset
            )
        except (FractureError, GeometryError) as error:
            raise SceneError(str(error)) from None
        return self._cuts.get((image.key, scale, asset.id), lambda: _cut(image, scale, asset))


def _visible_window(image: Pixels) -> Window:
    """Returns the pixels around all that shows of an image, which must not be blank."""
    alpha = image.rgba[..., 3]
    rows = np.flatnonzero(alpha.any(axis=1)).tolist()
    columns = np.flatnonzero(alpha.any(axis=0)).tolist()
    return Window(columns[0], rows[0], columns[-1] + 1, rows[-1] + 1)


def _cut(image: Pixels, scale: tuple[float, float], pattern: Asset | tuple[int, int, int]) -> Forms:
    """Returns an image's shards, by an asset's chunks, or by a count of cells and two seeds."""
    height, width, _ = image.rgba.shape
    left, top, right, bottom = _visible_window(image)
    count = len(pattern.chunks) if isinstance(pattern, Asset) else pattern[0]
    is_solid = solid_mask(image.rgba)
    stride = max(math.isqrt(np.count_nonzero(is_solid) // max(count * _SAMPLES, _LEAST_SAMPLES)), 1)
    if not is_solid[::stride, ::stride].any():
        stride = 1
    rows, columns = is_solid[::stride, ::stride].nonzero()
    pixels = (columns * stride + 0.5 - width / 2) * scale[0] + 1j * (
        rows * stride + 0.5 - height / 2
    ) * scale[1]

    if isinstance(pattern, Asset):
        cells = pattern.structure.polygons.select(np.flatnonzero(pattern.chunks.support))
    else:
        xs = np.array([left, right]) - width / 2
        ys = np.array([top, bottom]) - height / 2
        frame = shapely.box(xs[0] * scale[0], ys[0] * scale[1], xs[1] * scale[0], ys[1] * scale[1])
        cells = _cells_around(_sites(pixels, count, np.random.default_rng(pattern[1:])), frame)
    to_samples = 1 / (scale[0] * stride), 1 / (scale[1] * stride)
    middle = (width / 2 - 0.5) / stride + 0.5, (height / 2 - 0.5) / stride + 0.5
    samples = Window(0, 0, -(-width // stride), -(-height // stride))
    owners = rasterize(cells, to_samples, middle, samples)[rows, columns]
    if owners.max() < 0:
        raise SceneError("no chunk lies on the image")
    outlines = np.array([padded_outline(cells.rings(index)[0]) for index in range(len(cells))])
    pixel_area = abs(scale[0] * scale[1]) * stride**2
    return forms_of_pixels(outlines, pixels[owners >= 0], owners[owners >= 0], pixel_area)


def _sites(pixels: Points, count: int, random: np.random.Generator) -> Points:
    """Returns at most `count` of some pixels, which lie about evenly among them."""
    shuffled = pixels[random.permutation(len(pixels))[: count * _SAMPLES]]
    sites = shuffled[:count]
    if count > _MOST_EVENED:
        return sites
    for _ in range(2):  # Each site moves to the pixel that is nearest to its cell's middle.
        offsets = shuffled[:, None] - sites
        owners = (offsets.real**2 + offsets.imag**2).argmin(axis=1)
        sums = np.bincount(owners, shuffled.real) + 1j * np.bincount(owners, shuffled.imag)
        distances = abs(shuffled - (sums / np.bincount(owners))[owners])
        order = np.lexsort((distances, owners))
        sites = shuffled[order[owners[order].searchsorted(np.arange(len(sites)))]]
    return sites


def _cells_around(sites: Points, frame: Geometry) -> Polygons:
    """Returns the part of a box that is nearest to each of some different sites in it."""
    if len(sites) == 1:
        return Polygons.from_geometries([frame])
    points = shapely.multipoints(sites.view(float).reshape(-1, 2))
    cells = shapely.get_parts(shapely.voronoi_polygons(points, extend_to=frame))
    return Polygons.from_geometries(shapely.clip_by_rect(cells, *frame.bounds))


def _clear_of_walls(app: App, center: Vec2, motions: Motions) -> Motions:
    """Draws back the shards that would start inside a wall, which the picture overlapped."""
    places = motions.places.copy()
    reach = float(abs(places - complex(*center)).max())
    if not app.service(Physics).core.solid_shapes_in(pymunk.BB.newForCircle(center, reach)):
        return motions
    rows, stops = app.service(ShardFlight).land(np.full(len(places), complex(*center)), places)
    places[rows] = stops
    return motions._replace(places=places)
