"""Puts decals on pieces, and takes them off where the matter is new."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from ....ecs import LARGEST, App, Box
from ...fracture import Actor, ActorGraph
from ...fracture.fusion import Placement
from ...fracture.growth import Grown
from ...geometry import Floats, Geometry, Ints, Window, rasterize
from ...images import Images
from ...physics import Physics
from ..model import Breakable, Destructibles, Marks, Paint, Piece, PieceDamage, Rgba, asset_to_world


def paint(app: App, order: Paint) -> list[PieceDamage]:
    """Puts an order's image on every piece under it, and returns what looks different."""
    physics = app.service(Physics)
    rgba = app.service(Images).pixels(order.image, app.root).rgba
    pixel = 1 / physics.pixels_per_unit
    height, width, _ = rgba.shape
    corner = complex(*order.topleft)
    if physics.is_y_up(app.settings):
        rgba = rgba[::-1]
        corner -= height * pixel * 1j
    far = corner + complex(width, height) * pixel
    box = np.clip((corner.real, corner.imag, far.real, far.imag), -LARGEST, LARGEST).tolist()
    premultiplied = rgba.copy()
    premultiplied[..., :3] = rgba[..., :3] * rgba[..., 3:].astype(np.uint16) // 255
    changed = []
    for entity in physics.entities_in(box, exact=False):
        piece = app.try_component(entity, Piece)
        if piece is None or not order.reaches(app, entity):
            continue
        breakable = app.service(Destructibles).of(entity)
        graph = ActorGraph(breakable.actor_of(piece))
        placement = asset_to_world(app, entity).inverse().after(Placement(corner, 0))
        marks = breakable.marks.copy_of(entity)
        if marked := _stamp(breakable, marks, premultiplied, placement, graph.chunks_in):
            breakable.marks.put(entity, marks)
            changed.append(PieceDamage(entity, breakable, box=marked))
    return changed


def pass_on_marks(app: App, breakable: Breakable, parent: int, pieces: list[int]) -> None:
    """Gives each new piece the marks that lay on it while it was part of its parent."""
    if breakable.marks:
        marks = breakable.marks.of(parent)
        for entity in pieces:
            chunks = breakable.actor_of(app.component(entity, Piece)).chunk_array
            breakable.marks.put(entity, marks.showing_in(_window_of(breakable, chunks).grown(1)))


def carry_over(
    marks: Marks, onto: Breakable, entity: int, placement: Placement, chunks: Ints
) -> None:
    """Puts another piece's marks on the chunks that an entity has got from it.

    `placement` leads from the frame of that piece's asset to this one's.
    """
    bounds = onto.family.chunks.bounds[chunks]

    def chunks_in(box: Box) -> Ints:
        is_in = (bounds[:, :2] <= box[2:]) & (bounds[:, 2:] >= box[:2])
        return chunks[is_in.all(axis=1)]

    joined = onto.marks.copy_of(entity)
    _wipe(onto, joined, chunks, chunks[:0])
    for tile in marks.windows:
        corner = placement.after(Placement(complex(tile.left, tile.top) * onto.pixel, 0))
        _stamp(onto, joined, marks.read(tile), corner, chunks_in)
    onto.marks.put(entity, joined)


def marked_chunks(breakable: Breakable, actors: Sequence[Actor]) -> dict[int, Ints]:
    """Returns the chunks of some actors by index, for `renew_marks`; or none if it has no marks."""
    return {actor.index: actor.chunk_array for actor in actors} if breakable.marks else {}


def renew_marks(
    breakable: Breakable,
    results: list[Grown],
    held: dict[int, Ints],
    fresh: list[int],
    retired: list[int],
) -> None:
    """Pieces that have grown take the marks of those that they absorbed, and new matter has none.

    `held` is from before they grew. The `fresh` chunks have replaced the `retired` ones.
    """
    for grown in results:
        entity = breakable.entities[grown.split.parent.index]
        for actor in grown.absorbed:
            absorbed = breakable.marks.of(breakable.entities[actor.index])
            carry_over(absorbed, breakable, entity, Placement(0, 0), held[actor.index])
        marks = breakable.marks.copy_of(entity)
        _wipe(breakable, marks, np.array(fresh, np.int64), np.array(retired, np.int64))
        breakable.marks.put(entity, marks)


def _wipe(breakable: Breakable, marks: Marks, chunks: Ints, but_for: Ints) -> None:
    """Takes the marks from what some chunks cover and others do not."""
    if marks and len(chunks):
        for tile in marks.windows_over(_window_of(breakable, chunks)):
            is_new = _covered(breakable, chunks, tile) & ~_covered(breakable, but_for, tile)
            marks.erase(is_new, tile)


def wipe_area(breakable: Breakable, entities: list[int], chunks: Ints, area: Geometry) -> bool:
    """Takes pieces' marks from what some chunks cover of an area. Says if there were any."""
    if not (breakable.marks and len(chunks)):
        return False
    pixel = breakable.pixel
    had_marks = False
    for entity in entities:
        marks = breakable.marks.copy_of(entity)
        for tile in marks.windows_over(_window_around(area.bounds, pixel)):
            xs, ys = _pixel_middles(tile)
            is_inside = shapely.contains_xy(area, xs * pixel, ys[:, None] * pixel)
            marks.erase(is_inside & _on_or_beside(breakable, chunks, tile), tile)
            had_marks = True
        breakable.marks.put(entity, marks)
    return had_marks


def drop_bare_tiles(breakable: Breakable) -> None:
    """Drops the tiles of each piece's marks under which it has nothing left."""
    if not breakable.marks:
        return
    family = breakable.family
    for actor, entity in breakable.entities.items():
        marks = breakable.marks.copy_of(entity)
        for tile in marks.windows:
            near = family.structure.chunks_in(np.multiply(tile.grown(1), breakable.pixel).tolist())
            if (family.holders(near) != actor).all():
                marks.drop(tile)
        breakable.marks.put(entity, marks)


def _stamp(
    breakable: Breakable,
    marks: Marks,
    image: Rgba,
    placement: Placement,
    chunks_in: Callable[[Any], Ints],
) -> Box | None:
    """Draws an image on marks, where there are chunks under it. Returns the box that it marked.

    `placement` puts the image's corner in the asset's frame.
    """
    pixel = breakable.pixel
    height, width, _ = image.shape
    corners = placement(np.array([0, width, height * 1j, complex(width, height)]) * pixel)
    box = corners.real.min(), corners.imag.min(), corners.real.max(), corners.imag.max()
    chunks = chunks_in(box)
    if not len(chunks):
        return None
    window = _window_around(box, pixel).within(_window_of(breakable, chunks).grown(1))
    if window.is_empty:
        return None
    xs, ys = _pixel_middles(window)
    in_image = placement.inverse()((xs + 1j * ys[:, None]) * pixel) / pixel
    columns = np.floor(in_image.real).astype(np.intp)
    rows = np.floor(in_image.imag).astype(np.intp)
    is_shown = _on_or_beside(breakable, chunks, window)
    is_shown &= (columns >= 0) & (columns < width) & (rows >= 0) & (rows < height)
    texels = np.ascontiguousarray(image).view(np.uint32).take(rows * width + columns, mode="clip")
    marks.draw((texels * is_shown)[..., None].view(np.uint8), window)
    left, top, right, bottom = (side * pixel for side in window)
    return left, top, right, bottom


def _pixel_middles(window: Window) -> tuple[Floats, Floats]:
    """Returns the x of the middle of each column of a window, and the y of each row's."""
    xs = np.arange(window.left, window.right, dtype=np.float64) + 0.5
    ys = np.arange(window.top, window.bottom, dtype=np.float64) + 0.5
    return xs, ys


def _window_around(box: tuple[float, ...], pixel: float) -> Window:
    left, top, right, bottom = (side / pixel for side in box)
    return Window(math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom))


def _window_of(breakable: Breakable, chunks: Ints) -> Window:
    bounds = breakable.family.chunks.bounds[chunks]
    box = *bounds[:, :2].min(axis=0), *bounds[:, 2:].max(axis=0)
    return _window_around(box, breakable.pixel)


def _on_or_beside(breakable: Breakable, chunks: Ints, window: Window) -> NDArray[np.bool_]:
    """Returns the pixels on chunks or next to them. Marks go over the edge, for zooming in."""
    wide = _covered(breakable, chunks, window.grown(1))
    return wide[1:-1, 1:-1] | wide[:-2, 1:-1] | wide[2:, 1:-1] | wide[1:-1, :-2] | wide[1:-1, 2:]


def _covered(breakable: Breakable, chunks: Ints, window: Window) -> NDArray[np.bool_]:
    if not len(chunks):
        return np.zeros(window.shape, bool)
    scale = 1 / breakable.pixel
    polygons = breakable.family.structure.polygons.select(chunks)
    return rasterize(polygons, (scale, scale), (0, 0), window) >= 0
