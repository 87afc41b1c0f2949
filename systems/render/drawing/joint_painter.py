"""Draws the joints that have a length: rods, ropes and springs."""

import itertools

from ....ecs import App
from ....psr import Vec2
from ...images import Color, Sprite
from ...physics import Joint, JointType, Shape
from ..frame import View

_COLORS = {
    JointType.PIN: Color(58, 60, 68),
    JointType.SLIDE: Color(104, 78, 48),
    JointType.SPRING: Color(84, 92, 104),
}


def ends_on_screen(app: App, view: View, joint: Joint) -> list[Vec2]:
    rows = (app.poses.row_of.get(end or 0) for end in (joint.a, joint.b))
    return [
        Vec2(*view.place(row, anchor).tolist())
        for row, anchor in zip(rows, joint.anchors or (), strict=False)
    ]


def drawn_joints(app: App) -> list[tuple[int, Joint, Color]]:
    """With their layers. A `sprite` on a joint that has no shape gives its colour and layer."""
    drawn = []
    for entity, joint in app.query(Joint):
        sprite = (
            None if joint.is_point or app.has(entity, Shape) else app.try_component(entity, Sprite)
        )
        if not joint.is_point and (sprite is None or sprite.visible):
            color = (sprite and sprite.color) or _COLORS[joint.type]
            drawn.append((sprite.layer if sprite else 0, joint, color))
    return drawn


def draw_joint(app: App, view: View, joint: Joint, color: Color) -> None:
    start, end = ends_on_screen(app, view, joint)
    span, points = end - start, [start, end]
    shares = [n / 12 for n in range(13)]
    if joint.type is JointType.SPRING:
        aside = span.normalized().rotated(90) * 5
        points[1:1] = [start + span * t + aside * (-1) ** n for n, t in enumerate(shares[1:-1])]
    elif joint.type is JointType.SLIDE:
        slack = max(((joint.length or 0) * view.zoom) ** 2 - span.dot(span), 0) ** 0.5
        x, y = app.settings.gravity.normalized()
        sag = Vec2(x, y * view.scale.y / view.zoom) * (slack * 0.45)
        points = [start + span * t + sag * (4 * t * (1 - t)) for t in shares]
    for one, other in itertools.pairwise(points):
        view.line(color, one, other, 2)
