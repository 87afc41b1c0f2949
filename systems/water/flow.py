"""Moves water through the channels, by the shallow-water equations.

Each gap has a depth, and each opening a speed. What leaves one gap enters another, so the area is
kept exactly. A gap that is full holds a little more under pressure, as if a narrow slot rose from
its ceiling. That is how a tunnel passes a level on.
"""

import math

import numpy as np

from ..geometry import Floats, Ints
from .channels import Channels

STEPS_A_SECOND = 240
"""The water is moved this often at any tick rate, so that it comes out the same."""
_COURANT = 0.5
"""No water and no wave goes further in a step than this share of a column."""
_STIFFEST = 40.0
"""The level in a full gap's slot rises at most this many times faster than in the gap."""
_FORESIGHT = 0.5
"""Pressures are those of this share of a step ahead, which stills the hammering in a tunnel."""
_FILM = 1 / 40
"""Water that is shallower than this share of a column's width clings to the ground."""
LONGEST_SLIDE = 2.0
"""Water gains speed down a step of up to this many widths. Over a higher one, it falls."""
_BED_FRICTION = 0.008
_CALMING = 0.8
"""Slow water loses this share of its speed in a second, so that a lake comes to rest."""
_MOST_CALMING = 1 / 36
"""That slows it by no more than this share of gravity, and so hardly brakes a flood."""


class Flow:
    """Moves the water of some channels, under one gravity."""

    def __init__(self, channels: Channels, drains: Ints, width: float, gravity: float) -> None:
        """All that reaches the gaps `drains` is lost."""
        self.channels = channels
        self.drains = drains
        self.width = width
        self.gravity = gravity
        self._top_speed = _COURANT * width * STEPS_A_SECOND
        stiffness = self._top_speed**2 / (max(gravity, 1e-9) * channels.rooms)
        self._slots = stiffness.clip(1, _STIFFEST) - 1
        self._lowest_heads = channels.sills - LONGEST_SLIDE * width

    def heads(self, depths: Floats) -> Floats:
        """Returns the height of each gap's surface, or of that which its pressure stands for."""
        excess = np.maximum(depths - self.channels.rooms, 0)
        return np.asarray(self.channels.floors + depths + excess * self._slots)

    def sections(self, depths: Floats, speeds: Floats) -> Floats:
        """Returns how high the water stands in each opening, which is as it does upstream."""
        channels = self.channels
        levels = (channels.floors + depths).take(
            np.where(speeds > 0, channels.lefts, channels.rights)
        )
        return np.asarray(np.maximum(np.minimum(levels, channels.lintels) - channels.sills, 0))

    def advance(self, depths: Floats, speeds: Floats, dt: float) -> tuple[Floats, Floats]:
        """Returns the depths and the speeds as they are `dt` seconds later."""
        steps = math.ceil(dt * STEPS_A_SECOND - 1e-6)
        for _ in range(steps):
            fluxes = self.sections(depths, speeds) * speeds
            gains = self._gains(fluxes, dt / steps)
            depths = np.maximum(depths + gains, 0)
            depths[self.drains] = 0
            heads = self.heads(depths + gains * _FORESIGHT)
            speeds = self._accelerated(speeds, fluxes, heads, dt / steps)
        return depths, speeds

    def _gains(self, fluxes: Floats, dt: float) -> Floats:
        channels = self.channels
        count = len(channels.floors)
        gains = np.bincount(channels.rights, fluxes, count)
        gains -= np.bincount(channels.lefts, fluxes, count)
        return np.asarray(gains * (dt / self.width))

    def _accelerated(self, speeds: Floats, fluxes: Floats, heads: Floats, dt: float) -> Floats:
        channels = self.channels
        film = _FILM * self.width
        lefts = np.maximum(heads.take(channels.lefts), self._lowest_heads)
        rights = np.maximum(heads.take(channels.rights), self._lowest_heads)
        wetted = np.minimum(np.maximum(lefts, rights), channels.lintels) - channels.sills
        is_wet = wetted > film
        wetted = np.maximum(wetted, film)
        # In very deep water a wave would outrun the steps, so there it is slowed.
        gravities = np.minimum(self._top_speed**2 / wetted, self.gravity)
        falls = lefts - rights

        # Each opening takes on some of the speed of the water that comes toward it.
        twice_the_depths = np.maximum(wetted + wetted - abs(falls), wetted)
        reach = (dt / self.width) / twice_the_depths
        from_left = (fluxes + fluxes.take(channels.befores)) * reach
        from_right = (fluxes + fluxes.take(channels.afters)) * -reach
        # What runs by under a ledge must not hold back the water on it.
        from_left = np.minimum(np.maximum(from_left, 0), lefts > channels.sills)
        from_right = np.minimum(np.maximum(from_right, 0), rights > channels.sills)
        speeds = (
            speeds
            + (speeds.take(channels.befores) - speeds) * from_left
            + (speeds.take(channels.afters) - speeds) * from_right
            + gravities * falls * (dt / self.width)
        )

        sizes = abs(speeds)
        calmed = sizes - np.minimum(sizes * (_CALMING * dt), self.gravity * _MOST_CALMING * dt)
        sizes = np.minimum(calmed / (1 + sizes / wetted * (_BED_FRICTION * dt)), self._top_speed)
        is_moving = is_wet & (sizes > self._top_speed * 1e-9)  # and not by rounding alone
        return np.asarray(np.copysign(sizes, speeds) * is_moving + 0.0)
