"""Draws the joints that have a length: rods, ropes and springs."""

import cmath
import itertools

import pygame

from ....ecs import App
from ....psr import Vec2
from ...images import Color, Sprite
from ...physics import Joint, JointType, Shape
from ..view import View

_COLORS = {
    JointType.PIN: Color(58, 60, 68),
    JointType.SLIDE: Color(104, 78, 48),
    JointType.SPRING: Color(84, 92, 104),
}
_SHARES = [step / 12 for step in range(13)]
"""How far along a rope or a spring each point of its line is, from 0 to 1."""
_ZIGZAG = 5
"""The pixels by which a spring swings to each side."""
_SAG = 0.45
"""How far the middle of a rope hangs, as a share of its slack."""


def ends_on_screen(app: App, view: View, joint: Joint) -> list[Vec2]:
    """Returns where a joint's two anchors are on the screen."""
    # An end that is fixed to the world has no row.
    rows = (app.poses.row_of.get(end or 0) for end in (joint.a, joint.b))
    ends = []
    for row, anchor in zip(rows, joint.anchors or (), strict=False):
        x, y, angle = (0.0, 0.0, 0.0) if row is None else view.poses[row].tolist()
        end = complex(x, y) + complex(*anchor) * cmath.rect(1, angle)
        ends.append(view.to_screen((end.real, end.imag)))
    return ends


def drawn_joints(app: App) -> list[tuple[int, Joint, Color]]:
    """Returns each joint that is to be drawn, after its layer and before its colour.

    A `sprite` on a joint that has no shape gives it a colour and a layer, or hides it.
    """
    drawn = []
    for entity, joint in app.query(Joint):
        if joint.is_point:
            continue
        sprite = None if app.has(entity, Shape) else app.try_component(entity, Sprite)
        if sprite is None:
            drawn.append((0, joint, _COLORS[joint.type]))
        elif sprite.visible:
            drawn.append((sprite.layer, joint, sprite.color or _COLORS[joint.type]))
    return drawn


def draw_joint(app: App, view: View, joint: Joint, color: Color) -> None:
    """Draws a spring as a zigzag, a rope as a curve that sags, and a rod as a line."""
    start, end = itertools.starmap(complex, ends_on_screen(app, view, joint))
    span = end - start
    if joint.type is JointType.SPRING:
        aside = span / (abs(span) or 1) * 1j * _ZIGZAG
        bends = [start + span * t + aside * (-1) ** n for n, t in enumerate(_SHARES[1:-1])]
        points = [start, *bends, end]
    elif joint.type is JointType.SLIDE:
        length = (joint.length or 0) * view.zoom
        slack = max(length**2 - abs(span) ** 2, 0) ** 0.5
        x, y = app.settings.gravity.normalized()
        down_on_screen = complex(x, y * view.scale.y / view.zoom)
        sag = down_on_screen * (slack * _SAG)
        points = [start + span * t + sag * (4 * t * (1 - t)) for t in _SHARES]  # a parabola
    else:
        points = [start, end]
    places = [(point.real, point.imag) for point in points]
    left, top, right, bottom = view.clip
    if all(left <= x < right and top <= y < bottom for x, y in places):
        pygame.draw.lines(view.surface, color, False, [(round(x), round(y)) for x, y in places], 2)
        return
    for place, next_place in itertools.pairwise(places):
        view.draw_line(color, place, next_place, 2)
