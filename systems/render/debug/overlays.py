"""Debug overlays."""

import enum
import itertools
from typing import Any

import numpy as np
import pygame

from ....ecs import App, PartError, Transform
from ....ecs.world import is_excused
from ....psr import Point
from ....psr.errors import printable
from ...destruction import Destruction, Piece
from ...fracture import WORLD, ActorGraph
from ...geometry import Floats, Ints
from ...physics import Body, Joint, Physics
from ..drawing import ends_on_screen
from ..frame import View


class Overlay(enum.StrEnum):
    """What `Engine.draw` can draw over the world, to show how it works."""

    SHAPES = "shapes"
    """Static ones in blue, sleeping in grey, sensors in yellow, and the rest in green."""
    BONDS = "bonds"
    """From green at full health to red."""
    STRESS = "stress"
    """From green, unloaded, to red at the elastic limit."""
    JOINTS = "joints"
    BOUNDS = "bounds"
    PARTS = "parts"
    """What parts draw in `debug_draw`."""


class _Canvas:
    def __init__(self, view: View) -> None:
        self._view = view

    def line(self, start: Point, end: Point, color: Any = "magenta") -> None:
        self._view.line(color, self._view.to_screen(start), self._view.to_screen(end))

    def circle(self, center: Point, radius: float, color: Any = "magenta") -> None:
        _ring(self._view, color, self._view.to_screen(center), radius * self._view.zoom)

    def text(self, position: Point, text: str, color: Any = "magenta") -> None:
        pygame.font.init()
        label = pygame.font.Font(None, 18).render(printable(text), True, color)
        self._view.surface.blit(label, self._view.to_screen(position))


def _loop(view: View, color: Any, points: Floats) -> None:
    corners = points.tolist()
    for start, end in itertools.pairwise([*corners, corners[0]]):
        view.line(color, start, end)


def _ring(view: View, color: Any, center: Point, radius: float) -> None:
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    around = np.column_stack([np.cos(angles), np.sin(angles)])
    _loop(view, color, around * radius + (center[0], center[1]))


def _in_view(app: App, view: View) -> list[int]:
    return app.service(Physics).entities_in(view.box, exact=False)


def _shapes(app: App, view: View) -> None:
    physics = app.service(Physics)
    for entity in _in_view(app, view):
        body, row = app.component(entity, Body), app.poses.row_of[entity]
        color = "gray70" if physics.body(entity).is_sleeping else "green2"
        color = "yellow" if body.sensor else "dodgerblue" if body.type == "static" else color
        if (collider := physics.collider(entity)).radius:
            _loop(view, color, view.place(row, collider.round_outline()))
            view.line(color, *view.place(row, [(0, 0), (collider.radius, 0)]).tolist())
        for part in physics.core.parts_in(entity, view.box):
            _loop(view, color, view.place(row, part))


def _draw_bonds(app: App, view: View, badness: Any) -> None:
    """`badness(entity, bonds)` gives from 0, green, to 1, red, for each; or None to skip them."""
    left, top, right, bottom = view.box
    for entity in _in_view(app, view):
        if (piece := app.try_component(entity, Piece)) is None:
            continue
        family, own = app.service(Destruction).family(entity), app.component(entity, Transform)
        seen = (
            np.array([own.to_local((x, y)) for x in (left, right) for y in (top, bottom)])
            + piece.origin
        )
        bonds = ActorGraph(family.actor(piece.actor)).intact_bonds(
            (*seen.min(axis=0), *seen.max(axis=0))
        )
        if (shares := badness(entity, bonds)) is None:
            continue
        rows, centroids = family.bonds.rows(bonds), family.chunks.centroid
        far = np.where((rows.b == WORLD)[:, None], rows.centroid, centroids[rows.b])
        starts, ends = (
            view.place(app.poses.row_of[entity], p - piece.origin).tolist()
            for p in (centroids[rows.a], far)
        )
        for start, end, share in zip(starts, ends, np.clip(shares, 0, 1).tolist(), strict=True):
            color = round(255 * min(2 * share, 1)), round(220 * min(2 - 2 * share, 1)), 40
            view.line(color, start, end, 2)


def _bonds(app: App, view: View) -> None:
    def damage(entity: int, bonds: Ints) -> Floats:
        return 1 - app.service(Destruction).family(entity).bond_healths[bonds]

    _draw_bonds(app, view, damage)


def _stress(app: App, view: View) -> None:
    destruction = app.service(Destruction)

    def strain(entity: int, bonds: Ints) -> Floats | None:
        breakable = destruction.breakable(entity)
        own = breakable.settings
        stress = destruction.stress(entity) if own.stress or own.rubble.stress else None
        if stress is None:
            return None
        by_bond = np.zeros(len(breakable.family.bonds))
        by_bond[stress.bonds] = stress.strain
        return by_bond[bonds]

    _draw_bonds(app, view, strain)


def _joints(app: App, view: View) -> None:
    for entity, joint in app.query(Joint):
        color = "orange" if app.service(Physics).joints.constraints(entity) else "gray50"
        start, end = ends_on_screen(app, view, joint)
        view.line(color, start, end)
        for point in (start, end):
            _ring(view, color, point, 4)


def _bounds(app: App, view: View) -> None:
    for entity in _in_view(app, view):
        if box := app.bounds(entity):
            left, top, right, bottom = box
            corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
            _loop(view, "cyan", view.place(None, corners))


def _parts(app: App, view: View) -> None:
    for part in app.parts():
        try:
            part.debug_draw(_Canvas(view))
        except Exception as error:
            if not is_excused(part, error):
                raise PartError(part, "debug_draw", error) from error


PAINTERS = {
    Overlay.SHAPES: _shapes,
    Overlay.BONDS: _bonds,
    Overlay.STRESS: _stress,
    Overlay.JOINTS: _joints,
    Overlay.BOUNDS: _bounds,
    Overlay.PARTS: _parts,
}
