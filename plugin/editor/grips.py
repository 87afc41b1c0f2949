"""The grips on the selection: its size and angle, corners, joint ends, stops and anchor areas."""

import enum
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import shapely

from ..ecs import Transform
from ..psr import ShardkitError, Vec2
from ..systems.control.movement.mover import Mover
from ..systems.destruction import Destructible
from ..systems.fracture import Area
from ..systems.physics import Body, Joint, Shape
from .arranging import area_data, arrange
from .drags import Drag
from .geometry import Frame, Line, Motion, ends_of, frame_of, stretched
from .level import Level
from .snapping import Snapping

_OUTSET = 9.0
"""The grips of a frame stand this many pixels of the screen outside it, clear of any corner."""
_KNOB = 30.0
_MERGING = 6.0
"""A corner or a stop that is let go within this many pixels of the one beside it is removed."""
_MOST_CORNERS = 200
_PLACES = [Vec2(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y]


class Look(enum.Enum):
    """How a grip is drawn, with the hint for it."""

    SIZE = "Drag to resize. With Shift it keeps its proportions."
    TURN = "Drag to turn."
    CORNER = "Drag to move this point. Let it go on the one beside it to remove it."
    MORE = "Drag to add a point here."
    JOINT = "Drag this end of the joint. It holds what it is let go on."
    ANCHOR = "Drag to move or resize this anchor."


class Grip(NamedTuple):
    """A point that can be dragged. Its functions are given where that has come to in the world."""

    point: Vec2
    look: Look
    lines_at: Callable[[Vec2], list[Line]]
    release_at: Callable[[Vec2], object]


class GripDrag(Drag):
    """Drags a grip."""

    def __init__(self, grip: Grip, start: Vec2) -> None:
        self.lines = []
        self._grip = grip
        self._offset = grip.point - start
        self._point = grip.point

    def move(self, point: Vec2) -> None:
        """Shows what letting go here would do."""
        self._point = point + self._offset
        self.lines = self._grip.lines_at(self._point)

    def finish(self) -> None:
        """Writes it."""
        self._grip.release_at(self._point)


class Grips:
    """Makes the grips of a level's selection, at one zoom."""

    def __init__(self, level: Level, snapping: Snapping, zoom: float) -> None:
        self.keeps_proportions = False
        self.guides: list[Line] = []
        """These lines show what the grips belong to: a path, a joint or an area."""
        self._level = level
        self._engine = level.engine
        self._snapping = snapping
        self._zoom = zoom
        self._pixel = 1 / level.engine.physics.pixels_per_unit
        entities = level.outermost(level.selected)
        self.frame = Frame.around(level.engine, entities)
        self.all: list[Grip] = list(self._of_entity(entities[0])) if len(entities) == 1 else []
        if self.frame is not None:
            self.all += [self._to_resize(entities, self.frame, place) for place in _PLACES]
            self.all.append(self._to_turn(entities, self.frame))

    def _snapped(self, point: Vec2) -> Vec2:
        return self._snapping.point(point, self._pixel)

    def _of_motion(
        self,
        entities: list[int],
        frame: Frame,
        point: Vec2,
        look: Look,
        at: Callable[[Vec2], Motion],
    ) -> Grip:
        return Grip(
            point,
            look,
            lambda goal: [list(map(at(goal).of, frame.outline))],
            lambda goal: arrange(self._level, entities, at(goal)),
        )

    def _to_resize(self, entities: list[int], frame: Frame, place: Vec2) -> Grip:
        outset = (place * (_OUTSET / self._zoom)).rotated(frame.angle)
        pivot = frame.point(-place)

        def motion_at(goal: Vec2) -> Motion:
            reach = (self._snapped(goal - outset) - pivot).rotated(-frame.angle)
            factors = [
                max(length * side, self._pixel) / (2 * half) if side and half else 1.0
                for length, side, half in zip(reach, place, frame.half, strict=True)
            ]
            if self.keeps_proportions:
                factors = [
                    max(factor for factor, side in zip(factors, place, strict=True) if side)
                ] * 2
            return Motion(pivot=pivot, stretch=Vec2(*factors), axes=frame.angle)

        return self._of_motion(entities, frame, frame.point(place) + outset, Look.SIZE, motion_at)

    def _to_turn(self, entities: list[int], frame: Frame) -> Grip:
        up = 1 if self._engine.physics.is_y_up(self._engine.settings) else -1
        knob = frame.point((0, up)) + Vec2(0, up * _KNOB / self._zoom).rotated(frame.angle)

        def motion_at(goal: Vec2) -> Motion:
            turn = (goal - frame.middle).angle - (knob - frame.middle).angle
            angle = self._snapping.angle(frame.angle + turn) - frame.angle
            return Motion(pivot=frame.middle, angle=angle)

        return self._of_motion(entities, frame, knob, Look.TURN, motion_at)

    def _of_entity(self, entity: int) -> Iterator[Grip]:
        engine = self._engine
        frame = frame_of(engine, entity)
        if joint := engine.try_component(entity, Joint):
            yield from self._of_joint(entity, joint)
        if mover := engine.try_component(entity, Mover):
            start = frame.world_position
            self.guides.append([start, *(start + stop for stop in mover.path)])
            yield from self._of_path(entity, start, [start + stop for stop in mover.path])
        if destructible := engine.try_component(entity, Destructible):
            for index, anchor in enumerate(destructible.anchor):
                if isinstance(anchor, Area):
                    yield from self._of_area(entity, frame, index, anchor)
        if (shape := engine.try_component(entity, Shape)) and shape.polygon:

            def write(corners: Line) -> None:
                self._set(entity, "shape", "polygon", list(map(frame.to_local, corners)))

            yield from self._of_ring(list(map(frame.to_world, shape.polygon)), write)

    def _set(self, entity: int, component: str, field: str, data: Any) -> None:
        with self._level.editing() as writer:
            writer.set(entity, component, field, data)

    def _with(self, points: Line, index: int, replaced: int, goal: Vec2, beside: Line) -> Line:
        """Returns some points with one moved or added, or else removed if it is on another."""
        is_merged = any((goal - other).length * self._zoom < _MERGING for other in beside)
        new = [] if is_merged else [self._snapped(goal)]
        return [*points[:index], *new, *points[index + replaced :]]

    def _of_ring(self, corners: Line, write: Callable[[Line], object]) -> Iterator[Grip]:
        def grip(point: Vec2, look: Look, index: int, replaced: int) -> Grip:
            beside = [corners[index - 1], corners[(index + replaced) % len(corners)]]

            def ring_at(goal: Vec2) -> Line:
                return self._with(corners, index, replaced, goal, beside)

            return Grip(
                point,
                look,
                lambda goal: [ring_at(goal) + ring_at(goal)[:1]],
                lambda goal: write(ring_at(goal)),
            )

        for index, corner in enumerate(corners[:_MOST_CORNERS]):
            yield grip(corner, Look.CORNER, index, 1)
            if (corner - corners[index - 1]).length * self._zoom > 6 * _MERGING:
                yield grip((corner + corners[index - 1]) / 2, Look.MORE, index, 0)

    def _of_path(self, entity: int, start: Vec2, stops: Line) -> Iterator[Grip]:
        def grip(point: Vec2, look: Look, index: int, replaced: int) -> Grip:
            beside = [[start, *stops][index], *stops[index + replaced : index + replaced + 1]]

            def stops_at(goal: Vec2) -> Line:
                return self._with(stops, index, replaced, goal, beside)

            def write(goal: Vec2) -> None:
                self._set(entity, "mover", "path", [stop - start for stop in stops_at(goal)])

            return Grip(point, look, lambda goal: [[start, *stops_at(goal)]], write)

        for index, stop in enumerate(stops[:_MOST_CORNERS]):
            yield grip(stop, Look.CORNER, index, 1)
            yield grip((stop + [start, *stops][index]) / 2, Look.MORE, index, 0)
        beyond = [start, *stops][-1] + Vec2(_KNOB / self._zoom, 0)
        yield grip(beyond, Look.MORE, len(stops), 0)

    def _of_area(self, entity: int, frame: Transform, index: int, area: Area) -> Iterator[Grip]:
        outline = shapely.get_coordinates(area.geometry()).tolist()
        self.guides.append(list(map(frame.to_world, outline)))

        def write(**fields: Any) -> None:
            with self._level.editing() as writer:
                anchors = self._engine.component(entity, Destructible).anchor
                data = [area_data(writer, anchor) for anchor in anchors]
                data[index] |= fields
                writer.set(entity, "destructible", "anchor", data)

        def local(goal: Vec2) -> Vec2:
            return frame.to_local(self._snapped(goal))

        def outline_at(at: Vec2, stretch: Vec2) -> list[Line]:
            offsets = (stretched(Vec2(*point) - area.at, stretch) for point in outline)
            return [[frame.to_world(at + offset) for offset in offsets]]

        yield Grip(
            frame.to_world(area.at),
            Look.ANCHOR,
            lambda goal: outline_at(local(goal), Vec2(1, 1)),
            lambda goal: write(at=local(goal)),
        )
        if area.polygon is not None:
            corners = [frame.to_world(area.at + corner) for corner in area.polygon]
            yield from self._of_ring(
                corners,
                lambda ring: write(polygon=[frame.to_local(each) - area.at for each in ring]),
            )
            return
        half = area.box / 2 if area.box else Vec2(area.circle or 0, area.circle or 0)

        def half_at(goal: Vec2) -> Vec2:
            reach = local(goal) - area.at
            lengths = map(abs, reach) if area.box else (reach.length, reach.length)
            return Vec2(*(max(length, self._pixel) for length in lengths))

        yield Grip(
            frame.to_world(area.at + (half if area.box else (half.x, 0))),
            Look.ANCHOR,
            lambda goal: outline_at(
                area.at, stretched(half_at(goal), Vec2(1 / half.x, 1 / half.y))
            ),
            lambda goal: (
                write(box=half_at(goal) * 2) if area.box else write(circle=half_at(goal).x)
            ),
        )

    def _of_joint(self, entity: int, joint: Joint) -> Iterator[Grip]:
        ends = ends_of(self._engine, joint)
        self.guides.append(ends)

        def grip(end: int) -> Grip:
            return Grip(
                ends[end],
                Look.JOINT,
                lambda goal: [[self._snapped(goal), ends[1 - end]]],
                lambda goal: self._move_end(entity, joint, ends, end, self._snapped(goal)),
            )

        yield from map(grip, range(min(len(ends), 1) if joint.is_point else len(ends)))

    def _move_end(self, entity: int, joint: Joint, ends: Line, end: int, goal: Vec2) -> None:
        """Moves one end of a joint, and has it hold what is there."""
        engine = self._engine
        frame = frame_of(engine, engine.parent(entity))
        bodies = solid_bodies_at(self._level, goal)
        with self._level.editing() as writer:

            def hold(field: str, body: int | None) -> None:
                if body != getattr(joint, field):
                    path = None if body is None else f"/{engine.path(body)}"
                    writer.set(entity, "joint", field, path)

            if joint.is_point or joint.b is not None or joint.b_at is not None:
                writer.set(entity, "joint", "b_at" if end else "at", frame.to_local(goal))
            else:  # Only the point that it hangs from is written, and it is written as `at`.
                for field, point in (
                    ("at", ends[0] if end else goal),
                    ("b_at", goal if end else ends[1]),
                ):
                    writer.set(entity, "joint", field, frame.to_local(point))
            if joint.is_point:
                return
            held, other = (joint.b, joint.a) if end else (joint.a, joint.b)
            others = [body for body in bodies if body != other]
            if held not in others and (end or (others and not engine.has(entity, Body))):
                hold("b" if end else "a", others[0] if others else None)


def solid_bodies_at(level: Level, point: Vec2) -> list[int]:
    """Returns the level's solid bodies at a point, those that can move first."""
    engine = level.engine
    found = engine.physics.entities_at(point, 2 / engine.physics.pixels_per_unit)
    bodies = {entity: engine.component(entity, Body) for entity in found if entity in level.placed}
    solid = [entity for entity, body in bodies.items() if not body.sensor]
    return sorted(solid, key=lambda entity: bodies[entity].type != "dynamic")


def joint_at(level: Level, kind: str, point: Vec2, length: float) -> dict[str, Any]:
    """Returns a new `hinge` or `rope` on the body at a point, or raises `ShardkitError`."""
    engine = level.engine
    paths = [engine.path(body) for body in solid_bodies_at(level, point)]
    if not paths:
        raise ShardkitError(f"a {kind} must be put on a body")
    if kind == "hinge":
        return {"joint": dict(zip("ab", paths, strict=False)) | {"at": point}}
    up = Vec2(0, 1 if engine.physics.is_y_up(engine.settings) else -1)
    return {"joint": {"type": "slide", "a": paths[0], "at": point, "b_at": point + up * length}}
