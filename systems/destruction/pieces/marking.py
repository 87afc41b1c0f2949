"""Puts decals on pieces, and takes them off where the matter is new."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from ....ecs import LARGEST, App, Box
from ...fracture import ActorGraph
from ...fracture.fusing import Placement
from ...geometry import Geometry, Ints, Window, rasterize
from ...images import Images
from ...physics import Physics
from ..debris import PieceDamage
from ..model import Breakable, Marks, Paint, Piece, Rgba
from .frames import to_world


def paint(app: App, order: Paint, breakables: dict[int, Breakable]) -> list[PieceDamage]:
    """Returns what looks different."""
    physics, rgba = app.service(Physics), app.service(Images).pixels(order.image, app.root).rgba
    pixel, (height, width, _) = 1 / physics.pixels_per_unit, rgba.shape
    corner = complex(*order.topleft)
    if physics.is_y_up(app.settings):
        rgba, corner = rgba[::-1], corner - height * pixel * 1j
    far = corner + complex(width, height) * pixel
    box = np.clip((corner.real, corner.imag, far.real, far.imag), -LARGEST, LARGEST).tolist()
    image = rgba.copy()
    image[..., :3] = rgba[..., :3] * rgba[..., 3:].astype(np.uint16) // 255
    changed = []
    for entity in physics.entities_in(box, exact=False):
        piece = app.try_component(entity, Piece)
        if piece is not None and order.reaches(app, entity):
            breakable = breakables[piece.source]
            graph = ActorGraph(breakable.family.actor(piece.actor))
            placement = to_world(app, entity).inverse().after(Placement(corner, 0))
            if drawn := _stamp(breakable, image, placement, graph.chunks_in):
                changed.append(PieceDamage(entity, breakable, box=drawn))
    return changed


def carry_over(marks: Marks, onto: Breakable, placement: Placement, chunks: Ints) -> None:
    """From another's frame, by `placement`, to these chunks."""
    wipe(onto, chunks, chunks[:0])
    for tile in marks.windows:
        corner = placement.after(Placement(complex(tile.left, tile.top) * onto.pixel, 0))
        _stamp(
            onto,
            marks.read(tile),
            corner,
            lambda box: np.intersect1d(onto.family.structure.chunks_in(box), chunks),
        )


def wipe(breakable: Breakable, chunks: Ints, but_for: Ints) -> None:
    """Takes the marks from what some chunks cover and others do not."""
    if breakable.marks and len(chunks):
        bounds = breakable.family.chunks.bounds[chunks]
        whole = _window((*bounds[:, :2].min(axis=0), *bounds[:, 2:].max(axis=0)), breakable.pixel)
        for tile in breakable.marks.windows_over(whole):
            is_new = _covered(breakable, chunks, tile) & ~_covered(breakable, but_for, tile)
            breakable.marks.erase(is_new, tile)


def wipe_area(breakable: Breakable, chunks: Ints, area: Geometry) -> bool:
    """Takes the marks from what some chunks cover of an area. False if it has none."""
    marks, pixel = breakable.marks, breakable.pixel
    tiles = marks.windows_over(_window(area.bounds, pixel)) if marks and len(chunks) else []
    for tile in tiles:
        xs, ys = ((np.arange(tile[axis], tile[axis + 2]) + 0.5) * pixel for axis in (0, 1))
        is_inside = shapely.contains_xy(area, xs, ys[:, None])
        marks.erase(is_inside & _near(breakable, chunks, tile), tile)
    return bool(tiles)


def drop_bare_tiles(breakable: Breakable) -> None:
    """Those under which nothing is left."""
    family = breakable.family
    for tile in breakable.marks.windows:
        near = family.structure.chunks_in(np.multiply(tile, breakable.pixel).tolist())
        if (family.holders(near) < 0).all():
            breakable.marks.drop(tile)


def _stamp(
    breakable: Breakable, image: Rgba, placement: Placement, chunks_in: Callable[[Any], Ints]
) -> Box | None:
    """`placement` puts the image's corner in the asset's frame. Returns the box that it marked."""
    pixel, (height, width, _) = breakable.pixel, image.shape
    corners = placement(np.array([0, width, height * 1j, complex(width, height)]) * pixel)
    box = corners.real.min(), corners.imag.min(), corners.real.max(), corners.imag.max()
    if not len(chunks := chunks_in(box)):
        return None
    bounds = breakable.family.chunks.bounds[chunks]
    solid = _window((*bounds[:, :2].min(axis=0), *bounds[:, 2:].max(axis=0)), pixel).grown(1)
    window = _window(box, pixel).within(solid)
    if window.is_empty:
        return None
    xs, ys = (np.arange(window[axis], window[axis + 2]) + 0.5 for axis in (0, 1))
    places = placement.inverse()((xs + 1j * ys[:, None]) * pixel) / pixel
    columns, rows = (np.floor(own).astype(np.intp) for own in (places.real, places.imag))
    is_shown = _near(breakable, chunks, window)
    is_shown &= (columns >= 0) & (columns < width) & (rows >= 0) & (rows < height)
    texels = np.ascontiguousarray(image).view(np.uint32).take(rows * width + columns, mode="clip")
    breakable.marks.draw((texels * is_shown)[..., None].view(np.uint8), window)
    left, top, right, bottom = (each * pixel for each in window)
    return left, top, right, bottom


def _window(box: tuple[float, ...], pixel: float) -> Window:
    left, top, right, bottom = (each / pixel for each in box)
    return Window(math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom))


def _near(breakable: Breakable, chunks: Ints, window: Window) -> NDArray[np.bool_]:
    """Marks go a pixel over the edge, for zooming in."""
    wide = _covered(breakable, chunks, window.grown(1))
    return wide[1:-1, 1:-1] | wide[:-2, 1:-1] | wide[2:, 1:-1] | wide[1:-1, :-2] | wide[1:-1, 2:]


def _covered(breakable: Breakable, chunks: Ints, window: Window) -> NDArray[np.bool_]:
    if not len(chunks):
        return np.zeros(window.shape, bool)
    polygons, scale = breakable.family.structure.polygons.select(chunks), 1 / breakable.pixel
    return rasterize(polygons, (scale, scale), (0, 0), window) >= 0
