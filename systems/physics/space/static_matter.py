"""The outlines of the static matter in a box, and news of where that matter changes."""

import itertools
import math

import numpy as np
import pymunk

from ....ecs import Box
from ...geometry import Floats
from ..components import ALL_LAYERS, Part
from .bodies import Bodies
from .corners import corners_of

Corners = list[complex]
"""These are the corners of one convex polygon in the world, going from +x toward +y."""
_EVERYWHERE = pymunk.BB(-math.inf, -math.inf, math.inf, math.inf)
_MOST_BOXES = 10_000


class StaticMatter:
    """Tells one reader of the static shapes in the Space, the host's too."""

    def __init__(self, bodies: Bodies, layers: int = ALL_LAYERS) -> None:
        """It sees the shapes that collide with something on those layers."""
        self._bodies = bodies
        self._filter = pymunk.ShapeFilter(categories=layers)
        self._changed: list[pymunk.BB] | None = None
        self._host_boxes: dict[pymunk.Shape, pymunk.BB] = {}
        self._host_state: object = None

    def outlines_in(self, box: Box) -> tuple[list[Corners], list[Corners]]:
        """Returns the solid outlines that may overlap a box, and the one-way ones, in no order."""
        bodies = self._bodies
        solid: list[Corners] = []
        platforms: list[Corners] = []
        by_body: dict[pymunk.Body | None, list[pymunk.Shape]] = {}
        for shape in bodies.synced_space().bb_query(pymunk.BB(*box), self._filter):
            by_body.setdefault(shape.body, []).append(shape)
        for body, shapes in by_body.items():
            if body is None or body.body_type != pymunk.Body.STATIC:
                continue
            rigid = bodies.by_body.get(body)
            rings = platforms if rigid and rigid.component.one_way else solid
            frame = frame_of(body)
            solid_shapes = (shape for shape in shapes if not shape.sensor)
            rings += (ring_of(shape, bodies.part_of.get(shape), *frame) for shape in solid_shapes)
        return solid, platforms

    def take_changes(self) -> Floats | None:
        """Returns a row with each box in which matter has changed since the last call, or None.

        The first call starts the watch, which lasts for as long as this object does.
        """
        space = self._bodies.synced_space()
        of_the_host = self._changes_of_the_host(space)
        if self._changed == of_the_host == []:
            return None
        changed, self._changed = self._changed, []
        if changed is None:
            self._bodies.static_watches.add(self)
            return None
        return np.array(changed + of_the_host)

    def note(self, boxes: list[pymunk.BB]) -> None:
        """Takes note of boxes in which our own static shapes have come, gone or moved."""
        assert self._changed is not None
        self._changed += boxes
        if len(self._changed) > _MOST_BOXES:  # Its reader may never ask again.
            self._changed = [_EVERYWHERE]

    def _changes_of_the_host(self, space: pymunk.Space) -> list[pymunk.BB]:
        """Returns the boxes of the host's own static shapes that have come or gone."""
        shapes = space.shapes
        has_host_shapes = len(shapes) > len(self._bodies.part_of)
        state = shapes_revision(space) if has_host_shapes else None
        if state == self._host_state:
            return []
        self._host_state = state
        before = self._host_boxes
        hosts = shapes - self._bodies.part_of.keys()
        now = self._host_boxes = {shape: shape.bb for shape in hosts if _is_static(shape)}
        return [box for _, box in before.items() ^ now.items()]


def shapes_revision(space: pymunk.Space) -> object:
    """Returns a value that changes when any shape enters or leaves a Space."""
    # A shape that is added goes to the end, so one of the two differs after any change.
    return len(space.shapes), next(reversed(space.shapes), None)  # type: ignore[call-overload]


def ring_of(shape: pymunk.Shape, part: Part | None, turn: complex, position: complex) -> Corners:
    """Returns a shape's corners in the world. Given its collider's part, it is quicker."""
    corners = itertools.starmap(complex, part) if part else corners_of(shape).tolist()
    return [corner * turn + position for corner in corners]


def frame_of(body: pymunk.Body) -> tuple[complex, complex]:
    """Returns a body's turn and its position."""
    return complex(*body.rotation_vector), complex(*body.position)


def _is_static(shape: pymunk.Shape) -> bool:
    return shape.body is not None and shape.body.body_type == pymunk.Body.STATIC
