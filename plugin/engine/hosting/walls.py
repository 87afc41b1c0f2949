"""`Engine.add_walls`: a game's Rects as one static body."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import shapely

from ...ecs import LARGEST, App
from ...psr import SceneError
from ...psr.source import show
from ...systems.geometry import Floats, convex_parts, run_parts
from ...systems.images import is_rect
from ...systems.physics import Body, Collider, Part
from .arguments import refuse_misplaced

_MOST_WALLS = 250_000
_MOST_GRID_CELLS = 4_000_000


def add_walls(app: App, rects: Iterable[Any], keys: Mapping[str, Any]) -> int:
    """Spawns one entity whose collider covers all the Rects, and returns it.

    See `Engine.add_walls`. Raises `SceneError`.
    """
    refuse_misplaced(keys, (), body=Body)
    if is_rect(rects) or not isinstance(rects, Iterable):
        rects = [rects]
    # Each row has a wall's x, y, width and height.
    boxes = np.array([_box_of(wall, index) for index, wall in enumerate(rects)]).reshape(-1, 4)
    if len(boxes) > _MOST_WALLS:
        raise SceneError(f"there are {len(boxes):,} walls; the limit is {_MOST_WALLS:,}")
    has_area = (boxes[:, 2:] > 0).all(axis=1)
    boxes = boxes[has_area]
    area = float(boxes[:, 2] @ boxes[:, 3])
    collider = Collider(dict.fromkeys(_merged_parts(boxes)), area)
    body = keys.get("body", {})
    if isinstance(body, Mapping):
        body = {"type": "static", **body}
    return app.spawn(**{**keys, "body": body, "collider": collider})


def _box_of(wall: Any, index: int) -> tuple[float, float, float, float]:
    """Returns the x, y, width and height of a Rect or a Sprite. Raises `SceneError`."""
    try:
        x, y, width, height = map(float, getattr(wall, "rect", wall))
    except (TypeError, ValueError):
        raise SceneError(f"wall {index}: expected a Rect or a Sprite, got {show(wall)}") from None
    if not (abs(x) + abs(y) + width + height < LARGEST and width >= 0 and height >= 0):
        raise SceneError(f"wall {index}: its size is negative, or it is beyond {LARGEST:g}: {wall}")
    return x, y, width, height


def _merged_parts(boxes: Floats) -> list[Part]:
    """Returns convex parts that together cover the boxes."""
    if not len(boxes):
        return []
    if parts := _parts_on_a_grid(boxes):
        return parts
    corners, sizes = boxes[:, :2], boxes[:, 2:]
    union = shapely.union_all(shapely.box(*corners.T, *(corners + sizes).T))
    return list(map(tuple, convex_parts(union)))


def _parts_on_a_grid(boxes: Floats) -> list[Part] | None:
    """Merges boxes that are the cells of one grid, and returns None for any others.

    A level has many tiles, and this is far quicker than a union of polygons.
    """
    corners, sizes = boxes[:, :2], boxes[:, 2:]
    cell_size = sizes[0]
    origin = corners.min(axis=0)
    cells = (corners - origin) / cell_size
    if (sizes != cell_size).any() or (cells % 1).any():
        return None
    if np.prod(cells.max(axis=0) + 1) > _MOST_GRID_CELLS:
        return None
    columns, rows = cells.astype(int).T
    is_solid = np.zeros((rows.max() + 1, columns.max() + 1), bool)
    is_solid[rows, columns] = True
    left, top = origin.tolist()
    parts = run_parts(is_solid, cell_size.tolist())
    return [tuple((x + left, y + top) for x, y in part) for part in parts]
