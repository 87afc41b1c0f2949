"""`shatter(speed=)`: the pieces fly outward, and their momentum stays what it was."""

from collections.abc import Iterable

import numpy as np
import pymunk

from ....ecs import App
from ...physics import Physics

_SPIN = 0.35
"""The speed of a piece's edge about its middle, against the speed at which it flies."""


def kicks(
    app: App, places: list[complex], masses: list[float], gyrations: list[float], speed: float
) -> list[tuple[complex, float]]:
    """What each piece gains in velocity, and in spin."""
    weights = np.array(masses) / sum(masses)
    arms = np.array(places) - weights @ places
    lengths = np.abs(arms) + 1e-12
    stray, turn = app.random("shatter").uniform(-1, 1, (2, len(places)))
    # The outer ones are faster, so that none runs into another.
    gains = arms / lengths * (0.5 + 0.5 * lengths / lengths.mean()) * (1 + stray / 8) * speed
    spins = turn * (_SPIN * speed) / np.sqrt(np.maximum(gyrations, 1e-6))
    return list(zip((gains - weights @ gains).tolist(), spins.tolist(), strict=True))


def fling(app: App, pieces: Iterable[int], speed: float) -> None:
    physics = app.service(Physics)
    pairs = (
        (physics.core.body_or_ground(e), physics.collider(e)) for e in filter(app.exists, pieces)
    )
    if loose := [(body, own) for body, own in pairs if body.body_type == pymunk.Body.DYNAMIC]:
        places = [complex(*body.local_to_world(own.center)) for body, own in loose]
        masses, gyrations = zip(*((body.mass, own.gyration) for body, own in loose), strict=True)
        gains = kicks(app, places, list(masses), list(gyrations), speed)
        for (body, _), (gain, spin) in zip(loose, gains, strict=True):
            body.velocity += gain.real, gain.imag
            body.angular_velocity += spin * (body.moment < np.inf)
