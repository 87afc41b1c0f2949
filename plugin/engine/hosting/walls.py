"""`Engine.add_walls` and `remove_wall`: a game's Rects as one static body."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from ...ecs import LARGEST, App, Box, Transform
from ...ecs.app import core_of
from ...ecs.tick import recorded
from ...psr import SceneError, Vec2, fixed_fields, state
from ...psr.source import show
from ...systems.destruction import Destructible
from ...systems.geometry import Floats, Geometry, convex_parts, run_parts, run_parts_changed
from ...systems.images import is_rect
from ...systems.physics import Body, Collider, Part, Physics
from .arguments import refuse_misplaced

_MOST_WALLS = 250_000
_MOST_GRID_CELLS = 4_000_000


@fixed_fields
@dataclass
class Walls:
    """Remembers the Rects that `add_walls` has merged, so that one can be taken out."""

    boxes: NDArray[np.float64] = state(
        np.empty((0, 4)), "Each row has a wall's x, y, width and height.", min=-LARGEST, max=LARGEST
    )
    origin: Vec2 | None = state(None, "The walls are the cells of a grid that starts here.")

    def __post_init__(self) -> None:
        if np.shape(self.boxes)[1:] != (4,):
            raise ValueError("boxes are rows of four numbers")


def add_walls(app: App, rects: Iterable[Any], keys: Mapping[str, Any]) -> int:
    """Spawns one entity whose collider covers all the Rects, and returns it.

    See `Engine.add_walls`. Raises `SceneError`.
    """
    refuse_misplaced(keys, (), body=Body)
    if is_rect(rects) or not isinstance(rects, Iterable):
        rects = [rects]
    # Each row has a wall's x, y, width and height.
    boxes = np.array([box_of(wall, f"wall {index}") for index, wall in enumerate(rects)]).reshape(
        -1, 4
    )
    if len(boxes) > _MOST_WALLS:
        raise SceneError(f"there are {len(boxes):,} walls; the limit is {_MOST_WALLS:,}")
    has_area = (boxes[:, 2:] > 0).all(axis=1)
    boxes = boxes[has_area]
    area = float(boxes[:, 2] @ boxes[:, 3])
    walls = Walls(boxes, _grid_origin(boxes))
    collider = Collider(dict.fromkeys(_merged_parts(walls)), area)
    body = keys.get("body", {})
    if isinstance(body, Mapping):
        body = {"type": "static", **body}
    return app.spawn(
        **{
            **keys,
            core_of(app).catalog.component_name(Walls): walls,
            "body": body,
            "collider": collider,
        }
    )


def box_of(wall: Any, name: str) -> tuple[float, float, float, float]:
    """Returns the x, y, width and height of a Rect or a Sprite. Raises `SceneError`."""
    try:
        x, y, width, height = map(float, getattr(wall, "rect", wall))
    except (TypeError, ValueError):
        raise SceneError(f"{name}: expected a Rect or a Sprite, got {show(wall)}") from None
    if not (abs(x) + abs(y) + width + height < LARGEST and width >= 0 and height >= 0):
        raise SceneError(f"{name}: its size is negative, or it is beyond {LARGEST:g}: {wall}")
    return x, y, width, height


class WallRemover:
    """The service behind `Engine.remove_wall`. It is a service so that its calls are recorded."""

    def __init__(self, app: App) -> None:
        self._app = app
        app.register_component("walls", Walls)

    @recorded
    def remove(self, entity: int, box: list[float]) -> None:
        """Takes one wall out, and remakes only the parts beside it. Raises `SceneError`."""
        app = self._app
        walls = app.component(entity, Walls)
        if app.has(entity, Destructible):
            raise SceneError("these walls are destructible; use destruction.carve_area on them")
        (in_line,) = (walls.boxes[:, 0] == box[0]).nonzero()
        found = in_line[(walls.boxes[in_line] == box).all(axis=1)]
        if not len(found):
            x, y, width, height = box
            raise SceneError(f"there is no wall of {width:g}x{height:g} at ({x:g}, {y:g})")
        boxes = np.delete(walls.boxes, found[0], axis=0)
        core = app.service(Physics).core
        if len(found) == 1:  # or its twin is still there
            present = app.component(entity, Collider).parts
            if walls.origin is None:
                old, new = _parts_cut(
                    core.parts_in(entity, _in_world(app, entity, box)), boxes, box
                )
            else:
                old, new = _runs_changed(boxes, walls.origin, box)
            core.reshape(entity, [part for part in dict.fromkeys(old) if part in present], new)
            core.note_lost_matter(entity)
        walls.boxes = boxes
        app.mark_changed(entity)


def _in_world(app: App, entity: int, box: list[float]) -> Box:
    x, y, width, height = box
    corners = [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]
    return app.component(entity, Transform).box_around(corners)


def _parts_cut(near: list[Part], others: Floats, box: list[float]) -> tuple[list[Part], list[Part]]:
    """Returns the parts that reach into a wall that goes, and what other walls keep of them."""
    x, y, width, height = box
    hole = shapely.box(x, y, x + width, y + height)
    lefts, tops, widths, heights = others.T
    is_across = (lefts < x + width) & (lefts + widths > x)
    overlapping = others[is_across & (tops < y + height) & (tops + heights > y)]
    if len(overlapping):
        hole = hole.difference(_union_of(overlapping))
    old = []
    new: list[Part] = []
    for part in near:
        polygon = shapely.Polygon(part)
        if polygon.intersects(hole) and (rest := polygon.difference(hole)).area < polygon.area:
            old.append(part)
            new += map(tuple, convex_parts(rest) if rest.area > 1e-9 else ())
    return old, new


def _runs_changed(others: Floats, origin: Vec2, box: list[float]) -> tuple[list[Part], list[Part]]:
    """Returns the parts beside a cell of a grid, as they were with its wall and are without."""
    x, y, *size = box
    column, row = round((x - origin.x) / size[0]), round((y - origin.y) / size[1])
    is_in_line = (abs(others[:, 0] - x) < 2.5 * size[0]) | (abs(others[:, 1] - y) < 2.5 * size[1])
    cells = _cells_of(np.vstack([box, others[is_in_line]]), origin)
    old, new = run_parts_changed(cells, size, row, column)
    return _moved(old, origin), _moved(new, origin)


def _union_of(boxes: Floats) -> Geometry:
    corners, sizes = boxes[:, :2], boxes[:, 2:]
    return shapely.union_all(shapely.box(*corners.T, *(corners + sizes).T))


def _merged_parts(walls: Walls) -> list[Part]:
    """Returns convex parts that together cover the walls."""
    if not len(walls.boxes):
        return []
    if walls.origin is None:
        return list(map(tuple, convex_parts(_union_of(walls.boxes))))
    # A level has many tiles, and this is far quicker than a union of polygons.
    is_solid = _cells_of(walls.boxes, walls.origin)
    return _moved(run_parts(is_solid, walls.boxes[0, 2:].tolist()), walls.origin)


def _grid_origin(boxes: Floats) -> Vec2 | None:
    """Returns the corner of the grid that some boxes are cells of, or None if there is none."""
    if not len(boxes):
        return None
    corners, sizes = boxes[:, :2], boxes[:, 2:]
    origin = corners.min(axis=0)
    cells = (corners - origin) / sizes[0]
    is_grid = (sizes == sizes[0]).all() and not (cells % 1).any()
    fits = np.prod(cells.max(axis=0) + 1) <= _MOST_GRID_CELLS
    return Vec2(*origin.tolist()) if is_grid and fits else None


def _cells_of(boxes: Floats, origin: Vec2) -> NDArray[np.bool_]:
    """Returns a table by row and column, that is true for each cell that has one of some boxes."""
    columns, rows = ((boxes[:, :2] - origin) / boxes[0, 2:]).round().astype(int).T
    cells = np.zeros((rows.max() + 1, columns.max() + 1), bool)
    cells[rows, columns] = True
    return cells


def _moved(parts: list[Part], origin: Vec2) -> list[Part]:
    left, top = origin
    return [tuple((x + left, y + top) for x, y in part) for part in parts]
