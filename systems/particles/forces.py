"""Forces on particles. Each is a component, placed by its entity's transform."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ...ecs import LARGEST, Transform
from ...psr import Vec2, fixed_fields, param
from .pool import Cloud, Column

_TURBULENCE_WAVES = ((17, 1.0, 1.0), (104, 1.37, -0.8), (232, 2.31, 1.7))
"""Each wave's direction in degrees, how close its crests are, and how fast it moves."""


@dataclass
class Force:
    """The base of every force. Subclass it, and register that as a component.

    It acts on the particles of the systems that list its entity, and with a `force_zone` on bodies.
    """

    is_steady: ClassVar[bool] = False
    """Make it true if the force depends only on its fields and its place, and not on time."""

    def apply(self, cloud: Cloud, place: Transform, time: float, dt: float) -> None:
        """Changes `cloud.vx` and `cloud.vy` in place, for one tick of `dt` seconds.

        `place` is the transform of the force's entity, and `time` is the simulated time.
        """
        raise NotImplementedError


@fixed_fields
@dataclass
class Directional(Force):
    """Accelerates particles one way, as a wind does. It turns with its entity."""

    is_steady = True

    acceleration: Vec2 = param(
        Vec2(100, 0),
        "Every particle gets this acceleration.",
        unit="px/s²",
        min=-LARGEST,
        max=LARGEST,
    )

    def apply(self, cloud: Cloud, place: Transform, time: float, dt: float) -> None:
        """Adds a tick's acceleration to every velocity."""
        gain = Vec2(*self.acceleration).rotated(place.world_angle) * dt
        cloud.vx[:] += gain.x
        cloud.vy[:] += gain.y


@fixed_fields
@dataclass
class Drag(Force):
    """Slows particles down."""

    is_steady = True

    rate: float = param(1.0, "Speed falls by a factor of e this often.", unit="1/s", min=0)

    def apply(self, cloud: Cloud, place: Transform, time: float, dt: float) -> None:
        """Takes the same share off every velocity."""
        kept = math.exp(-self.rate * dt)
        cloud.vx[:] *= kept
        cloud.vy[:] *= kept


@dataclass
class _Central(Force):
    """The base of the forces that depend on where a particle is from their entity."""

    is_steady = True

    strength: float = param(
        500.0,
        "It accelerates particles this much. A negative strength reverses it.",
        unit="px/s²",
        min=-LARGEST,
        max=LARGEST,
    )
    radius: float = param(
        math.inf, "It fades to nothing at this distance.", unit="px", above=0, max=math.inf
    )

    def _inward(self, cloud: Cloud, place: Transform, dt: float) -> tuple[Column, Column]:
        """Returns the velocity that each particle would gain toward the entity in a tick."""
        center = place.world_position
        x, y = center.x - cloud.x, center.y - cloud.y
        distance = np.sqrt(x * x + y * y + 1e-12)
        # This is the fade, 1 - distance / radius, over the distance, which scales (x, y) to 1.
        gain = np.maximum(1 / distance - 1 / self.radius, 0) * (self.strength * dt)
        return x * gain, y * gain


@fixed_fields
@dataclass
class Attractor(_Central):
    """Pulls particles toward its entity."""

    def apply(self, cloud: Cloud, place: Transform, time: float, dt: float) -> None:
        """Accelerates each particle toward the entity."""
        x, y = self._inward(cloud, place, dt)
        cloud.vx[:] += x
        cloud.vy[:] += y


@fixed_fields
@dataclass
class Vortex(_Central):
    """Drives particles round its entity, from +x toward +y."""

    def apply(self, cloud: Cloud, place: Transform, time: float, dt: float) -> None:
        """Accelerates each particle at right angles to its line to the entity."""
        x, y = self._inward(cloud, place, dt)
        cloud.vx[:] += y
        cloud.vy[:] -= x


@fixed_fields
@dataclass
class Turbulence(Force):
    """Stirs particles with eddies that drift with time, without bunching them."""

    strength: float = param(
        300.0, "The eddies accelerate particles about this much.", unit="px/s²", min=0, max=LARGEST
    )
    scale: float = param(120.0, "An eddy is about this large.", unit="px", min=1e-6)
    rate: float = param(0.5, "The eddies change about this often.", unit="1/s", min=0, max=1e3)

    def apply(self, cloud: Cloud, place: Transform, time: float, dt: float) -> None:
        """Accelerates each particle by the sum of three moving waves."""
        # Each wave pushes along its own crests, so the sum has no sources or sinks.
        for degrees, density, pace in _TURBULENCE_WAVES:
            across = Vec2(1, 0).rotated(degrees)
            wave = across * (math.pi * density / self.scale)
            phase = (time * self.rate * pace % 1) * math.tau + degrees
            amplitude = self.strength * dt / density
            push = np.sin(cloud.x * wave.x + cloud.y * wave.y + phase) * amplitude
            cloud.vx[:] -= push * across.y
            cloud.vy[:] += push * across.x
