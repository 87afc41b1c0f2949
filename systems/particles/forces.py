"""Forces on particles. Each is a component, placed by its entity's transform."""

import math
from dataclasses import dataclass

import numpy as np

from ...ecs import LARGEST, Transform
from ...psr import Vec2, fixed_fields, param
from .pool import Cloud, Column


@dataclass
class Force:
    """Subclass it, and register the subclass as a component."""

    def apply(self, cloud: Cloud, place: Transform, time: float, dt: float) -> None:
        """Changes `cloud.vx` and `cloud.vy` in place."""
        raise NotImplementedError


@fixed_fields
@dataclass
class Directional(Force):
    """Accelerates particles one way, as a wind does. It turns with its entity."""

    acceleration: Vec2 = param(Vec2(100, 0), unit="px/s²", min=-LARGEST, max=LARGEST)

    def apply(self, cloud: Cloud, place: Transform, time: float, dt: float) -> None:
        gain = Vec2(*self.acceleration).rotated(place.world_angle) * dt
        cloud.vx[:] += gain.x
        cloud.vy[:] += gain.y


@fixed_fields
@dataclass
class Drag(Force):
    """Slows particles down."""

    rate: float = param(1.0, "Speed falls by a factor of e this often.", unit="1/s", min=0)

    def apply(self, cloud: Cloud, place: Transform, time: float, dt: float) -> None:
        kept = math.exp(-self.rate * dt)
        cloud.vx[:] *= kept
        cloud.vy[:] *= kept


@dataclass
class _Central(Force):
    strength: float = param(500.0, "Negative reverses it.", unit="px/s²", min=-LARGEST, max=LARGEST)
    radius: float = param(
        math.inf, "It fades to nothing at this distance.", unit="px", above=0, max=math.inf
    )

    def _inward(self, cloud: Cloud, place: Transform, dt: float) -> tuple[Column, Column]:
        center = place.world_position
        x, y = center.x - cloud.x, center.y - cloud.y
        distance = np.sqrt(x * x + y * y + 1e-12)
        gain = np.maximum(1 / distance - 1 / self.radius, 0) * (self.strength * dt)
        return x * gain, y * gain


@fixed_fields
@dataclass
class Attractor(_Central):
    """Pulls particles toward its entity."""

    def apply(self, cloud: Cloud, place: Transform, time: float, dt: float) -> None:
        x, y = self._inward(cloud, place, dt)
        cloud.vx[:] += x
        cloud.vy[:] += y


@fixed_fields
@dataclass
class Vortex(_Central):
    """Drives particles round its entity, from +x toward +y."""

    def apply(self, cloud: Cloud, place: Transform, time: float, dt: float) -> None:
        x, y = self._inward(cloud, place, dt)
        cloud.vx[:] += y
        cloud.vy[:] -= x


@fixed_fields
@dataclass
class Turbulence(Force):
    """Eddies that drift with time. They stir particles without bunching them."""

    strength: float = param(300.0, unit="px/s²", min=0, max=LARGEST)
    scale: float = param(120.0, "The size of an eddy.", unit="px", min=1e-6)
    rate: float = param(0.5, "How fast they change.", unit="1/s", min=0, max=1e3)

    def apply(self, cloud: Cloud, place: Transform, time: float, dt: float) -> None:
        # Each wave pushes along its own crests, so the sum has no sources or sinks.
        for degrees, density, pace in ((17, 1.0, 1.0), (104, 1.37, -0.8), (232, 2.31, 1.7)):
            across = Vec2(1, 0).rotated(degrees)
            wave = across * (math.pi * density / self.scale)
            phase = (time * self.rate * pace % 1) * math.tau + degrees
            push = np.sin(cloud.x * wave.x + cloud.y * wave.y + phase) * (
                self.strength * dt / density
            )
            cloud.vx[:] -= push * across.y
            cloud.vy[:] += push * across.x
