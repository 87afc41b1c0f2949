"""What is drawn over the world for a developer: the overlays, and the notice of a failed reload."""

import enum
import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
import pygame

from ...ecs import App, PartError, Transform
from ...ecs.world import is_excused
from ...psr import Point
from ...psr.errors import printable
from ..destruction import Destructibles, Destruction, Piece
from ..fracture import WORLD, ActorGraph
from ..geometry import Floats, Ints
from ..physics import Body, Joint, Physics
from .drawing import ends_on_screen
from .view import View

_NOTICE_LINES = 8
_NOTICE_MARGIN = 10
_LONGEST_PARAGRAPH = 600


class Overlay(enum.StrEnum):
    """What `Engine.draw` can draw over the world, to show how it works."""

    SHAPES = "shapes"
    """Outlines static bodies in blue, sleeping ones in grey, sensors in yellow, others in green."""
    BONDS = "bonds"
    """Shows each bond, from green at full health to red."""
    STRESS = "stress"
    """Shows each bond, from green with no load to red at the elastic limit."""
    JOINTS = "joints"
    """Shows each joint and its ends, in orange while it holds and otherwise in grey."""
    BOUNDS = "bounds"
    """Shows the box around each body."""
    PARTS = "parts"
    """Shows what parts draw in `debug_draw`."""


class _Canvas:
    """What a part's `debug_draw` is given to draw on, in the world's coordinates."""

    def __init__(self, view: View) -> None:
        self._view = view

    def line(self, start: Point, end: Point, color: Any = "magenta") -> None:
        """Draws a line between two points."""
        self._view.draw_line(color, self._view.to_screen(start), self._view.to_screen(end))

    def circle(self, center: Point, radius: float, color: Any = "magenta") -> None:
        """Draws the outline of a circle."""
        _draw_circle(self._view, color, self._view.to_screen(center), radius * self._view.zoom)

    def text(self, position: Point, text: str, color: Any = "magenta") -> None:
        """Writes a label whose top left corner is at a point."""
        pygame.font.init()
        label = pygame.font.Font(None, 18).render(printable(text), True, color)
        self._view.surface.blit(label, self._view.to_screen(position))


def _draw_polygon(view: View, color: Any, screen_points: Floats) -> None:
    corners = screen_points.tolist()
    for start, end in itertools.pairwise([*corners, corners[0]]):
        view.draw_line(color, start, end)


def _draw_circle(view: View, color: Any, screen_center: Point, radius: float) -> None:
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    around = np.column_stack([np.cos(angles), np.sin(angles)])
    _draw_polygon(view, color, around * radius + (screen_center[0], screen_center[1]))


def _bodies_in_view(app: App, view: View) -> list[int]:
    return app.service(Physics).entities_in(view.box, exact=False)


def _draw_shapes(app: App, view: View) -> None:
    physics = app.service(Physics)
    for entity in _bodies_in_view(app, view):
        body = app.component(entity, Body)
        color = "gray70" if physics.body(entity).is_sleeping else "green2"
        if body.sensor:
            color = "yellow"
        elif body.type == "static":
            color = "dodgerblue"
        row = app.poses.row_of[entity]
        collider = physics.collider(entity)
        if collider.radius:
            _draw_polygon(view, color, view.points_on_screen(row, collider.round_outline()))
            spoke = view.points_on_screen(row, [(0, 0), (collider.radius, 0)])
            view.draw_line(color, *spoke.tolist())
        for part in physics.core.parts_in(entity, view.box):
            _draw_polygon(view, color, view.points_on_screen(row, part))


def _draw_bonds(app: App, view: View, redness_of: Callable[[int, Ints], Floats | None]) -> None:
    """Draws the intact bonds in view, each in a colour from green to red.

    `redness_of(entity, bonds)` gives a number from 0 to 1 for each bond, or None to skip the piece.
    """
    left, top, right, bottom = view.box
    view_corners = [(x, y) for x in (left, right) for y in (top, bottom)]
    for entity in _bodies_in_view(app, view):
        piece = app.try_component(entity, Piece)
        if piece is None:
            continue
        family = app.service(Destruction).family(entity)
        transform = app.component(entity, Transform)
        corners = np.array([transform.to_local(corner) for corner in view_corners]) + piece.origin
        box_in_asset = (*corners.min(axis=0), *corners.max(axis=0))
        bonds = ActorGraph(family.actor(piece.actor)).intact_bonds(box_in_asset)
        redness = redness_of(entity, bonds)
        if redness is None:
            continue

        # A bond is drawn from chunk to chunk. One to the world ends at its own middle.
        table = family.bonds.rows(bonds)
        centroids = family.chunks.centroid
        far_ends = np.where((table.b == WORLD)[:, None], table.centroid, centroids[table.b])
        row = app.poses.row_of[entity]
        starts = view.points_on_screen(row, centroids[table.a] - piece.origin).tolist()
        ends = view.points_on_screen(row, far_ends - piece.origin).tolist()
        for start, end, share in zip(starts, ends, np.clip(redness, 0, 1).tolist(), strict=True):
            red = round(255 * min(2 * share, 1))
            green = round(220 * min(2 - 2 * share, 1))
            view.draw_line((red, green, 40), start, end, 2)


def _draw_bond_damage(app: App, view: View) -> None:
    def damage(entity: int, bonds: Ints) -> Floats:
        return 1 - app.service(Destruction).family(entity).bond_healths[bonds]

    _draw_bonds(app, view, damage)


def _draw_stress(app: App, view: View) -> None:
    destruction = app.service(Destruction)

    def strain(entity: int, bonds: Ints) -> Floats | None:
        breakable = app.service(Destructibles).of(entity)
        if not (breakable.settings.stress or breakable.settings.rubble.stress):
            return None
        stress = destruction.stress(entity)
        if stress is None:
            return None
        by_bond = np.zeros(len(breakable.family.bonds))
        by_bond[stress.bonds] = stress.strain
        return by_bond[bonds]

    _draw_bonds(app, view, strain)


def _draw_joints(app: App, view: View) -> None:
    for entity, joint in app.query(Joint):
        color = "orange" if app.service(Physics).joints.constraints(entity) else "gray50"
        start, end = ends_on_screen(app, view, joint)
        view.draw_line(color, start, end)
        for point in (start, end):
            _draw_circle(view, color, point, 4)


def _draw_bounds(app: App, view: View) -> None:
    for entity in _bodies_in_view(app, view):
        if box := app.bounds(entity):
            left, top, right, bottom = box
            corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
            _draw_polygon(view, "cyan", view.points_on_screen(None, corners))


def _draw_parts(app: App, view: View) -> None:
    for part in app.parts():
        try:
            part.debug_draw(_Canvas(view))
        except Exception as error:
            if not is_excused(part, error):
                raise PartError(part, "debug_draw", error) from error


OVERLAY_PAINTERS = {
    Overlay.SHAPES: _draw_shapes,
    Overlay.BONDS: _draw_bond_damage,
    Overlay.STRESS: _draw_stress,
    Overlay.JOINTS: _draw_joints,
    Overlay.BOUNDS: _draw_bounds,
    Overlay.PARTS: _draw_parts,
}


def draw_notice(surface: pygame.Surface, text: str) -> None:
    """Writes the start of a message on a red band across the bottom of the picture."""
    pygame.font.init()
    font = pygame.font.Font(None, 22)
    area = surface.get_clip()
    lines = []
    for paragraph in text.replace("\0", " ").splitlines()[: _NOTICE_LINES + 1]:
        lines += _wrapped(font, paragraph[:_LONGEST_PARAGRAPH], area.width - 2 * _NOTICE_MARGIN)
    if len(lines) > _NOTICE_LINES:
        lines[_NOTICE_LINES - 1 :] = ["... the rest is in the terminal"]
    text_top = area.bottom - len(lines) * font.get_linesize() - _NOTICE_MARGIN
    band_top = text_top - _NOTICE_MARGIN
    surface.fill("#7a1f24", (area.left, band_top, area.width, area.bottom - band_top))
    for number, line in enumerate(lines):
        place = area.left + _NOTICE_MARGIN, text_top + number * font.get_linesize()
        surface.blit(font.render(line, True, "#fff3ea"), place)


def _wrapped(font: pygame.font.Font, text: str, width: int) -> list[str]:
    """Breaks a paragraph into lines that fit a width, and indents all but the first."""
    lines = [""]
    for word in text.split():
        if lines[-1] and font.size(f"{lines[-1]} {word}")[0] > width:
            lines.append("   ")
        lines[-1] += f" {word}"
    return lines
