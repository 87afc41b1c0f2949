"""Compares what two engines draw, pixel for pixel."""

import contextlib
import copy
import math
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
import pygame

from shardkit import Mirror
from shardkit.ecs.app import core_of
from shardkit.engine.updates import steps_per_unit
from shardkit.engine.updates.pose_table import FARTHEST
from shardkit.systems.render.drawing import art_rows, draw_list, turned_copies

BACKDROP = (40, 44, 52)


def assert_draw_alike(game, other, camera=None, size=(320, 240)):
    """Asserts that a loaded game, a mirror or a replay's engine draws every pixel as `game` does.

    Call it between ticks. `camera` is left as it is, and None stands for the scene's own. To catch
    stale caches, draw both engines with that camera as the game goes on.

    A mirror or a replay differs from its game in two stated ways, and both are taken out. It makes
    its own particles, so neither picture has any. Its poses are rounded, so it is drawn at the
    game's poses, once they are known to differ by no more than that rounding.
    """
    is_mirror = isinstance(other, Mirror)
    expected = settled_picture(game, camera, size, particles=not is_mirror)
    with _posed_as(game, other) if is_mirror else contextlib.nullcontext():
        found = settled_picture(other, camera, size, particles=not is_mirror)
    differs = (expected != found).any(axis=2)
    if differs.any():
        columns, rows = differs.nonzero()
        raise AssertionError(
            f"{len(rows)} pixels differ at tick {game.tick}, from ({columns.min()}, {rows.min()}) "
            f"to ({columns.max()}, {rows.max()}); see {_write_comparison(expected, found, differs)}"
        )


def settled_picture(engine, camera=None, size=(320, 240), particles=True):
    """Returns the pixels of the last tick as a paused game shows them, indexed `[x, y, channel]`.

    What moves is turned roughly, and is sampled exactly in the frames after it has stopped.
    """
    surface = pygame.Surface(size)
    with contextlib.ExitStack() as patches:
        for budget in ("_EXACT_PIXELS", "_EXACT_PIXELS_WITH_NEW_ART"):
            patches.enter_context(mock.patch.object(turned_copies, budget, math.inf))
        patches.enter_context(mock.patch.object(engine, "_fraction", 1.0))
        # The banner for a failed reload is for whoever edits the scene, and no part of the game.
        patches.enter_context(mock.patch.object(core_of(engine).watcher, "error", None))
        if not particles:
            patches.enter_context(mock.patch.object(engine.particles, "pools", list))
        patches.enter_context(mock.patch.object(draw_list, "_REPAINTS", None))
        for _ in range(art_rows._PATIENCE + 1):
            surface.fill(BACKDROP)
            engine.draw(surface, copy.copy(camera))
    return pygame.surfarray.array3d(surface)


@contextlib.contextmanager
def _posed_as(game, mirror):
    entities = sorted(game.poses.row_of)
    assert entities == sorted(mirror.poses.row_of), "other entities have a transform"
    exact = game.poses.world[[game.poses.row_of[entity] for entity in entities]]
    rows = [mirror.poses.row_of[entity] for entity in entities]
    rounded = mirror.poses.world[rows]
    scale = steps_per_unit(game.physics.pixels_per_unit)
    steps = np.abs(np.clip(exact[:, :3] * scale, -FARTHEST, FARTHEST) - rounded[:, :3] * scale)
    assert steps.max(initial=0) <= 0.501, f"a pose is out by {steps.max():.3g} steps"
    with mock.patch.object(mirror.poses, "driver", None):
        mirror.poses.world[rows] = exact
        mirror.poses.revision += 1
        mirror.physics.core.bodies.push_later(rows)  # since water is drawn around the bodies
        try:
            yield
        finally:
            mirror.poses.world[rows] = rounded
            mirror.poses.revision += 1


def _write_comparison(expected, found, differs):
    """Writes the two pictures beside a map of their differences, and returns the file's path."""
    marked = np.where(differs[..., None], (255, 0, 255), expected // 3)
    sheet = pygame.surfarray.make_surface(np.concatenate([expected, found, marked]))
    path = Path(tempfile.mkdtemp(prefix="shardkit-pictures-"), "game_other_difference.png")
    pygame.image.save(pygame.transform.scale_by(sheet, 2), path)
    return path


def draw_list_of(engine):
    """The list that holds the art of the view that was drawn last."""
    return [*engine.renderer._canvases.drawn][-1].things
