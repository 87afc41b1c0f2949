"""The edits that move, turn and resize things, with their children and the joints on them."""

from collections.abc import Collection
from typing import Any

from ..ecs import Transform
from ..engine.scene_text import field_data
from ..psr import ShardkitError, Vec2, record_of
from ..systems.destruction import Destructible
from ..systems.fracture import Area
from ..systems.images import Sprite
from ..systems.physics import Joint, Shape
from .geometry import Motion, frame_of, is_bare_joint, stretched
from .level import Level
from .writer import Writer

_NO_STRETCH = Vec2(1, 1)


def arrange(level: Level, entities: list[int], motion: Motion) -> None:
    """Has some entities make a motion. Raises `ShardkitError` if any cannot be written."""
    engine = level.engine
    outermost = level.outermost(entities)
    with level.editing() as writer:
        poses = {}
        for entity in outermost:
            if not is_bare_joint(engine, entity):
                poses[entity] = _move(writer, entity, motion)
        members = {member for entity in outermost for member in engine.search(entity)}
        moves_joints = _move_joints(writer, members, motion)
        all_have_poses = all(engine.has(entity, Transform) for entity in poses)
        if all_have_poses and motion.stretch == _NO_STRETCH and not moves_joints:
            writer.poses = poses


def _move(writer: Writer, entity: int, motion: Motion) -> tuple[Vec2, float]:
    """Writes an entity's new pose and size, and returns the pose."""
    frame = frame_of(writer.engine, entity)
    parent_frame = frame_of(writer.engine, writer.engine.parent(entity))
    position = parent_frame.to_local(motion.of(frame.world_position))
    angle = frame.world_angle + motion.angle - parent_frame.world_angle
    pose = writer.pose(entity, position, angle)
    if motion.stretch != _NO_STRETCH:
        _resize(writer, entity, motion.stretch_at(frame.world_angle))
    return pose


def _move_joints(writer: Writer, members: Collection[int], motion: Motion) -> bool:
    """Has the points of joints follow what they are on. Returns whether any joint is concerned."""
    engine = writer.engine
    is_any_concerned = False
    for entity, joint in list(engine.query(Joint)):
        is_moved_itself = entity in members and is_bare_joint(engine, entity)
        moves_a, moves_b = joint.a in members, joint.b in members
        if not (is_moved_itself or moves_a or moves_b):
            continue
        is_any_concerned = True
        parent = engine.parent(entity)
        if parent in members or not writer.entries.is_placed(entity):
            continue  # Its points are in a frame that moves, or it is part of a destructible.
        if joint.is_point:
            moves_a = moves_a and (moves_b or joint.b is None)
        elif joint.b is None and joint.b_at is None:
            moves_a = False  # `at` is the point of the world that it hangs from.
        frame = frame_of(engine, parent)
        for field, point, moves in ("at", joint.at, moves_a), ("b_at", joint.b_at, moves_b):
            if point is not None and (moves or is_moved_itself):
                writer.set(entity, "joint", field, frame.to_local(motion.of(frame.to_world(point))))
    return is_any_concerned


def _resize(writer: Writer, entity: int, stretch: Vec2) -> None:
    """Stretches all that is written in an entity's own frame."""
    engine = writer.engine
    entry = writer.entries.of(entity)
    children = [child for child in engine.children(entity) if writer.entries.is_placed(child)]
    if "repeat" in entry.expanded:
        _resize_repeat(writer, entity, children, stretch)
        return
    _resize_components(writer, entity, entity, stretch)
    for child in children:
        if joint := engine.try_component(child, Joint):
            for field, point in ("at", joint.at), ("b_at", joint.b_at):
                if point is not None:
                    writer.set(child, "joint", field, stretched(point, stretch))
        if not is_bare_joint(engine, child):
            transform = engine.try_component(child, Transform) or Transform()
            writer.pose(child, stretched(transform.position, stretch), transform.angle)
            _resize(writer, child, Motion(stretch=stretch).stretch_at(transform.angle))


def _resize_repeat(writer: Writer, entity: int, children: list[int], stretch: Vec2) -> None:
    entry = writer.entries.of(entity)
    copies = [child for child in children if not is_bare_joint(writer.engine, child)]
    written = entry.expanded["repeat"]
    if written.get("copies") or "children" in entry.expanded or not copies:
        raise ShardkitError("these copies differ or have children, so resize them one by one")
    fields = record_of(Transform).fields
    step = fields["position"].kind.parse(written["step"])
    writer.set(entity, "repeat", "step", stretched(step, stretch))
    if "stagger" in written:
        stagger = fields["angle"].kind.parse(written["stagger"])
        writer.set(entity, "repeat", "stagger", stagger * stretch.x)
    _resize_components(writer, copies[0], entity, stretch)


def _resize_components(writer: Writer, model: int, entity: int, stretch: Vec2) -> None:
    """Writes on an entity the stretched fields of a model, which is itself or one of its copies."""
    engine = writer.engine
    shape = engine.try_component(model, Shape)
    if shape is not None:
        for field, data in _stretched_outline(shape, stretch).items():
            writer.set(entity, "shape", field, data)
        if shape.holes:
            holes = [_stretched_all(hole, stretch) for hole in shape.holes]
            writer.set(entity, "shape", "holes", holes)
    if (sprite := engine.try_component(model, Sprite)) and sprite.image is not None:
        scale = sprite.scale if isinstance(sprite.scale, tuple) else (sprite.scale, sprite.scale)
        x, y = (float(f"{factor:.4g}") for factor in stretched(scale, stretch))
        writer.set_exactly(entity, "sprite", "scale", x if x == y else [x, y])
    if destructible := engine.try_component(model, Destructible):
        for field in "anchor", "regions":
            items = getattr(destructible, field)
            if any(isinstance(item, Area) for item in items):
                data = [_stretched_area(writer, item, stretch) for item in items]
                writer.set(entity, "destructible", field, data)
        if destructible.sites:
            writer.set(entity, "destructible", "sites", _stretched_all(destructible.sites, stretch))
        if destructible.center is not None:
            writer.set(entity, "destructible", "center", stretched(destructible.center, stretch))


def _stretched_all(points: Collection[Vec2], stretch: Vec2) -> list[Vec2]:
    return [stretched(point, stretch) for point in points]


def _stretched_outline(outline: Shape | Area, stretch: Vec2) -> dict[str, Any]:
    """Returns the one field that gives a stretched outline, or none for a traced shape."""
    if outline.box is not None:
        return {"box": stretched(outline.box, stretch)}
    if outline.circle is not None:  # It stays round, and follows the axis that changes more.
        return {"circle": outline.circle * max(stretch, key=lambda each: max(each, 1 / each))}
    if outline.polygon is not None:
        return {"polygon": _stretched_all(outline.polygon, stretch)}
    if isinstance(outline, Shape) and outline.capsule is not None:
        width, height = stretched(outline.capsule, stretch)
        return {"capsule": (min(width, height), height)}
    return {}


def area_data(writer: Writer, area: object) -> Any:
    """Returns an anchor or a region as a scene would have it."""
    if not isinstance(area, Area):
        return str(area)
    return field_data(writer.engine, record_of(type(area)), area)


def _stretched_area(writer: Writer, area: object, stretch: Vec2) -> Any:
    data = area_data(writer, area)
    if isinstance(area, Area):
        points = {key: stretched(data[key], stretch) for key in ("at", "joint_at") if key in data}
        data |= _stretched_outline(area, stretch) | points
    return data
