"""Decides when each piece of art gets a new turned copy, and makes that copy.

A **quick** copy is turned by pygame and may be a pixel out, which nobody sees while it moves. An
**exact** copy costs far more, so it is made only for what has come to rest, and a frame has a
budget for them. Tiled art looks after its own copies.
"""

import functools
import itertools
import math
from typing import NamedTuple

import numpy as np
import pygame
from numpy.typing import NDArray

from ....ecs import App
from ...geometry import PIXEL_CENTER, Floats, Ints
from ..art import Mask
from ..budget import Budget
from ..view import View
from .art_rows import ArtRows
from .broken_edges import out_of_place
from .row_stamps import RowStamps
from .stamp import Stamp

_PRESSED_LENIENCE = 3
"""In the frame of a break, a copy may be this many times further off before it is turned anew."""
_LARGEST_ANGLE_ERROR = math.radians(4)
"""A turned copy is kept until it is out by this angle, or by a pixel at its corner."""
_TURNS = 64
_TURN_STEP = math.tau / _TURNS
_LARGEST_STEPPED = 20
"""Shared art, such as a wheel's, is turned in those steps if its radius is at most this many
pixels. Its copies then come round again, and are kept."""
_MOST_KEPT = 1024
_BYTES_OF_KEPT = 4 * (2 * _LARGEST_STEPPED) ** 2
_EXACT_PIXELS = 60_000
"""The pixels of exact copies that a frame may make. The other copies wait."""
_EXACT_PIXELS_WITH_NEW_ART = 300_000
"""The same budget for a frame in which new things appear, unless it is short of time."""
_OVERHEAD_PIXELS = 2000
"""The fixed cost of making an exact copy, counted in pixels."""
_REVIEW_EVERY = 4
"""A game looks for what has come to rest, or left its place, once in this many frames."""
_WORTH_PACKING = 45
"""An exact copy whose radius is more pixels than this is packed for quick blitting."""
_ERROR_WEIGHTS = np.array([1.0, 1.0, 1000.0])
"""An error in a pose's x, y and angle moves no pixel by more than these multiples."""
_NO_ERROR = 1e-6
_UPRIGHT_ROUNDING = (0.5 - PIXEL_CENTER - 1e-9) * (1 + 1j)
"""With this added to its corner, a copy that is not turned is placed exactly wherever it moves."""


class InView(NamedTuple):
    """The things that a frame shows, in the order in which they are drawn."""

    rows: Ints
    poses: Floats
    """The x, y and angle of each on the screen, before the camera's shift."""
    middles: NDArray[np.complex128]
    """The middle of each one's art, likewise before the shift."""
    zooms: Floats
    """The pixels for each of its texels."""
    radii: Floats
    """The pixels from the middle of its art to a corner."""

    def only(self, is_kept: Mask) -> "InView":
        """Returns some of the things."""
        kept = is_kept.nonzero()[0]
        rows, poses, middles, zooms, radii = self
        return InView(rows[kept], poses.take(kept, axis=0), middles[kept], zooms[kept], radii[kept])

    def distances(self, view: View) -> Floats:
        """Returns the pixels from the middle of the view to the middle of each thing."""
        left, top, right, bottom = view.clip
        middle = complex(left + right, top + bottom) / 2 - complex(*view.shift)
        return np.abs(self.middles - middle)


class TurnedCopies:
    """Keeps the copy in each row of an `ArtRows` fit for the pose at which it is drawn."""

    def __init__(self, app: App, table: ArtRows) -> None:
        self._app = app
        self._table = table
        self.stamps = RowStamps(app, table)
        self._kept_copy = functools.lru_cache(_MOST_KEPT)(_stepped_copy)
        self._layouts = 0
        self._next_review = 0
        """This is the number of the layout in which a review is due."""

    @property
    def may_fade(self) -> bool:
        """Whether the time has come for any thing to fade, in view or not."""
        return self._app.tick >= self._table.lineup().first_fade

    def update(self, shown: InView, view: View) -> bool:
        """Brings the copies of what is in view up to date.

        Returns whether any may change in the next frame, even if nothing moves.
        """
        self._layouts += 1
        self._table.last_seen[shown.rows] = self._layouts
        untiled = shown.only(~self._table.is_tiled.take(shown.rows))
        is_any_waiting = bool(len(untiled.rows)) and self._renew(untiled, view)
        will_any_fade = self.may_fade and self._fade(shown.rows)
        return is_any_waiting or will_any_fade

    def _renew(self, shown: InView, view: View) -> bool:
        """Makes the copies that are due. Returns whether any thing may still wait for one."""
        budget = view.budget
        is_due = self._layouts >= self._next_review and not budget.is_pressed
        is_review = is_due or not budget.is_limited
        if is_review:
            self._next_review = self._layouts + _REVIEW_EVERY
            self._update_broken_edges(shown.rows, view)
        is_unpainted = self._paint_pieces(shown, view)
        copy_angles = self._table.copy_angle.take(shown.rows)
        is_off = self._are_off(shown, copy_angles, budget)
        is_inexact = True
        if is_review or np.count_nonzero(np.isnan(copy_angles)):
            is_renewed, is_inexact = self._settle(shown, copy_angles, budget)
            is_off &= ~is_renewed
        is_any_off = self._make_quick_copies(shown, is_off)
        return is_unpainted or is_inexact or is_any_off or not is_review

    def _paint_pieces(self, shown: InView, view: View) -> bool:
        """Paints the pieces that there is time for. Returns whether any is left with a stand-in."""
        if view.budget.is_limited:
            new = shown.rows.compress(self._table.bytes.take(shown.rows) == 0).tolist()
            self.stamps.put_off_new(new)
        if not self.stamps.unfinished:
            return False
        return self.stamps.paint(shown.rows, shown.distances(view), view.budget)

    def outdate_all(self) -> None:
        """Has every copy made again when it is next in view."""
        self._table.copy_angle[:] = self._table.exact_pose[:] = np.nan

    def release(self, row: int) -> None:
        """Drops a row's stamp and copy."""
        self.stamps.release(row)
        self._table.surface[row] = None
        self._table.copy_angle[row] = np.nan
        self._table.bytes[row] = 0

    def held_bytes(self) -> int:
        """Returns the most memory that the stamps and the copies can be taking."""
        kept = self._kept_copy.cache_info().currsize
        return int(self._table.bytes.sum()) + kept * _BYTES_OF_KEPT

    def release_unseen(self) -> None:
        """Drops the stamps and copies of all that was not in view at the last update."""
        self._kept_copy.cache_clear()
        table = self._table
        for row in ((table.bytes > 0) & (table.last_seen < self._layouts)).nonzero()[0].tolist():
            self.release(row)

    def _are_off(self, shown: InView, copy_angles: Floats, time: Budget) -> Mask:
        """Returns which copies are missing, or will not do even for a thing that moves."""
        rows, poses, _, zooms, radii = shown
        angles = poses[:, 2]
        allowed_errors = np.minimum(_LARGEST_ANGLE_ERROR, 1 / radii)
        if time.is_pressed:
            allowed_errors *= _PRESSED_LENIENCE
        # Rows with no copy hold NaN, which fails every comparison. So this tests for a fit.
        is_off: Mask = ~(np.abs(angles - copy_angles) <= allowed_errors)
        is_zoomed = zooms != 1
        if np.count_nonzero(is_zoomed):
            # A zoomed exact copy may be a pixel too narrow anywhere else, and leave a seam.
            is_off |= is_zoomed & (angles == 0) & (self._errors_of_exact(rows, poses) > _NO_ERROR)
        return is_off

    def _errors_of_exact(self, rows: Ints, poses: Floats) -> Floats:
        """Returns by how many pixels each exact copy may be out, and NaN for any other copy."""
        errors: Floats = np.abs(poses - self._table.exact_pose.take(rows, axis=0)) @ _ERROR_WEIGHTS
        return errors

    def _settle(self, shown: InView, copy_angles: Floats, time: Budget) -> tuple[Mask, bool]:
        """Makes exact copies of what rests. Returns who got one, and whether any is to come."""
        rows, poses, _, zooms, radii = shown
        is_upright = (poses[:, 2] == 0) & (zooms == 1)  # such art is shown as it is, at no cost
        is_new, is_still, has_waited = self._track_motion(rows, poses)
        fits_exactly = self._errors_of_exact(rows, poses) <= _NO_ERROR
        fits_exactly |= is_upright & (copy_angles == 0)
        gets_exact = (has_waited & ~fits_exactly) | (is_still & np.isnan(copy_angles))
        budget = _EXACT_PIXELS
        if np.count_nonzero(is_new):
            has_velocity = self._app.poses.world[rows, 3:].any(axis=1)
            gets_exact |= is_new & (is_upright | ~has_velocity)
            budget = _EXACT_PIXELS if time.is_limited else _EXACT_PIXELS_WITH_NEW_ART
        if time.is_pressed:
            budget = 0
        if np.count_nonzero(gets_exact):
            costs = np.where(gets_exact & ~is_upright, radii * radii * 2 + _OVERHEAD_PIXELS, 0)
            if costs.sum() > budget:
                gets_exact &= is_upright | (np.cumsum(costs) - costs <= budget)
                self._next_review = self._layouts + 1
            self._make_exact_copies(shown, gets_exact, is_upright)
        return gets_exact, bool(np.count_nonzero(~(gets_exact | (fits_exactly & is_still))))

    def _track_motion(self, rows: Ints, poses: Floats) -> tuple[Mask, Mask, Mask]:
        """Notes the poses. Returns which rows are new, are still, and have rested long enough."""
        table = self._table
        last_poses = table.last_pose.take(rows, axis=0)
        table.last_pose[rows] = poses
        moves = np.abs(poses - last_poses) @ _ERROR_WEIGHTS
        is_new = np.isnan(moves)
        is_still = moves == 0
        frames_still = (table.frames_still.take(rows) + 1) * is_still
        table.frames_still[rows] = frames_still
        return is_new, is_still, frames_still >= table.patience.take(rows)

    def _make_exact_copies(self, shown: InView, is_due: Mask, is_upright: Mask) -> None:
        table = self._table
        rows, poses, middles, zooms, radii = shown
        table.exact_pose[rows[is_due]] = poses[is_due]
        is_its_stamp = is_due & is_upright & (radii <= _WORTH_PACKING)
        for row in rows[is_its_stamp].tolist():
            table.surface[row] = self.stamps.of(row).surface
        for index in (is_due & ~is_its_stamp).nonzero()[0].tolist():
            row = int(rows[index])
            placing = table.placing(row, poses[index].tolist(), zooms.item(index))
            is_large = radii.item(index) > _WORTH_PACKING
            surface, left, top = self.stamps.of(row).exact_copy(placing, pack=is_large)
            table.surface[row] = surface
            table.copy_corner[row] = complex(left, top) - middles[index]
        upright = rows[is_due & is_upright]
        table.copy_corner[upright] = _UPRIGHT_ROUNDING - table.half_size[upright]
        self._record_copies(rows[is_due], poses[is_due, 2], zooms[is_due])

    def _make_quick_copies(self, shown: InView, is_due: Mask) -> bool:
        """Makes some quick copies, and returns whether there were any."""
        table = self._table
        due = is_due.nonzero()[0]
        if not len(due):
            return False
        rows = shown.rows.take(due)
        angles = shown.poses[:, 2].take(due)
        zooms = shown.zooms.take(due)
        is_stepped = table.is_shared.take(rows) & (shown.radii.take(due) <= _LARGEST_STEPPED)
        steps = np.rint(angles / _TURN_STEP)
        np.copyto(angles, steps * _TURN_STEP, where=is_stepped)
        # This runs for every tumbling piece in every frame, so it spares what lookups it can.
        stamps = map(self.stamps.of, rows.tolist())
        columns = (column.tolist() for column in (is_stepped, steps % _TURNS, angles, zooms))
        copies = [
            self._kept_copy(stamp, step, zoom) if is_kept else stamp.quick_copy(angle, zoom)
            for stamp, is_kept, step, angle, zoom in zip(stamps, *columns, strict=True)
        ]
        table.surface[rows] = np.fromiter(copies, object, len(copies))
        sizes = itertools.starmap(complex, map(pygame.Surface.get_size, copies))
        table.copy_corner[rows] = np.fromiter(sizes, complex, len(copies)) / -2
        if np.count_nonzero(angles) < len(angles):
            is_unturned = angles == 0  # These start at the pixel where an exact copy would.
            half_sizes = table.half_size[rows[is_unturned]] * zooms[is_unturned]
            table.copy_corner[rows[is_unturned]] = _UPRIGHT_ROUNDING - half_sizes
        table.exact_pose[rows] = np.nan
        self._record_copies(rows, angles, zooms)
        return True

    def _record_copies(self, rows: Ints, angles: Floats, zooms: Floats) -> None:
        """Notes the angle and size of the copies that have just been made."""
        table = self._table
        table.copy_angle[rows] = angles
        # At four bytes a pixel, a stamp has at most 2r² pixels, and its turned copy 4(r·zoom)².
        stamp_counts = 1 + table.shows_broken_edges.take(rows)
        table.bytes[rows] = table.radius.take(rows) ** 2 * (8 * stamp_counts + 16 * zooms**2)

    def _update_broken_edges(self, rows: Ints, view: View) -> None:
        """Shows the broken edges of the pieces that are out of place, and hides the others'."""
        table = self._table
        pieces = rows.compress(table.has_broken_edges.take(rows))
        if not len(pieces):
            return
        radii = table.radius.take(pieces) / table.texels.take(pieces)
        is_out = out_of_place(self._app, view.poses, pieces, table.place.take(pieces), radii)
        changed = pieces[is_out != table.shows_broken_edges.take(pieces)]
        table.shows_broken_edges[pieces] = is_out
        table.copy_angle[changed] = np.nan

    def _fade(self, rows: Ints) -> bool:
        """Sets the opacity of rubble that is about to go. Returns whether any row will ever go."""
        table = self._table
        last_ticks, fade_ticks = table.fading.take(rows, axis=0).T
        if not np.count_nonzero(last_ticks < math.inf):
            return False
        opacities = (last_ticks - self._app.tick) / fade_ticks
        is_fading = opacities < 1
        fading = zip(rows[is_fading].tolist(), opacities[is_fading].tolist(), strict=True)
        for row, opacity in fading:
            alpha = round(255 * max(opacity, 0))
            if row in table.tiled_arts:
                table.tiled_arts[row].alpha = alpha
                continue
            if table.surface[row].get_alpha() == 255:  # so others may show it too
                table.surface[row] = table.surface[row].copy()
            table.surface[row].set_alpha(alpha)
            table.is_solid[row] = False
        return True


def _stepped_copy(stamp: Stamp, step: float, zoom: float) -> pygame.Surface:
    return stamp.quick_copy(step * _TURN_STEP, zoom)
