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

_MOST = 250_000


def add_walls(app: App, rects: Iterable[Any], keys: Mapping[str, Any]) -> int:
    refuse_misplaced(keys, (), body=Body)
    if is_rect(rects) or not isinstance(rects, Iterable):
        rects = [rects]
    boxes = np.array([_numbers(own, at) for at, own in enumerate(rects)]).reshape(-1, 4)
    if len(boxes) > _MOST:
        raise SceneError(f"there are {len(boxes):,} walls; the limit is {_MOST:,}")
    boxes = boxes[(boxes[:, 2:] > 0).all(axis=1)]
    parts = (_on_a_grid(boxes) or _of_any_size(boxes)) if len(boxes) else []
    collider = Collider(dict.fromkeys(parts), float(boxes[:, 2] @ boxes[:, 3]))
    body = keys.get("body", {})
    body = {"type": "static", **body} if isinstance(body, Mapping) else body
    return app.spawn(**{**keys, "body": body, "collider": collider})


def _numbers(wall: Any, at: int) -> tuple[float, float, float, float]:
    try:
        x, y, width, height = map(float, getattr(wall, "rect", wall))
    except (TypeError, ValueError):
        raise SceneError(f"wall {at}: expected a Rect or a Sprite, got {show(wall)}") from None
    if not (abs(x) + abs(y) + width + height < LARGEST and width >= 0 <= height):
        raise SceneError(f"wall {at}: its size is negative, or it is beyond {LARGEST:g}: {wall}")
    return x, y, width, height


def _on_a_grid(boxes: Floats) -> list[Part] | None:
    """The tiles of a level, which are many, are merged far more quickly as cells."""
    size, corner = boxes[0, 2:], boxes[:, :2].min(axis=0)
    cells = (boxes[:, :2] - corner) / size
    if (boxes[:, 2:] != size).any() or (cells % 1).any() or np.prod(cells.max(axis=0) + 1) > 4e6:
        return None
    columns, rows = cells.astype(int).T
    solid = np.zeros((rows.max() + 1, columns.max() + 1), bool)
    solid[rows, columns] = True
    left, top = corner.tolist()
    return [tuple((x + left, y + top) for x, y in own) for own in run_parts(solid, size.tolist())]


def _of_any_size(boxes: Floats) -> list[Part]:
    whole = shapely.union_all(shapely.box(*boxes[:, :2].T, *(boxes[:, :2] + boxes[:, 2:]).T))
    return list(map(tuple, convex_parts(whole)))
