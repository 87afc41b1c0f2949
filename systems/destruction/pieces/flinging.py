"""`shatter(speed=)`: the pieces fly outward, and their momentum stays what it was."""

import numpy as np
import pymunk

from ....ecs import App
from ...physics import Physics, body_or_ground

_SPIN = 0.35
"""The speed of a piece's edge about its middle, against the speed at which it flies."""


def fling(app: App, pieces: list[int], speed: float) -> None:
    physics = app.service(Physics)
    pairs = ((body_or_ground(physics, each), physics.collider(each)) for each in pieces)
    loose = [(body, own) for body, own in pairs if body.body_type == pymunk.Body.DYNAMIC]
    if len(loose) < 2:
        return
    places = [complex(*body.local_to_world(own.center)) for body, own in loose]
    masses, count = [body.mass for body, _ in loose], len(loose)
    weights = np.array(masses) / sum(masses)
    arms = np.array(places) - weights @ places
    lengths = np.abs(arms) + 1e-12
    stray, turn = app.random("shatter").uniform(-1, 1, (2, count))
    # The outer ones are faster, so that none runs into another.
    kicks = arms / lengths * (0.5 + 0.5 * lengths / lengths.mean()) * (1 + stray / 8) * speed
    kicks -= weights @ kicks
    for (body, own), kick, spin in zip(loose, kicks.tolist(), turn.tolist(), strict=True):
        x, y = body.velocity
        body.velocity = x + kick.real, y + kick.imag
        if body.moment < np.inf:
            body.angular_velocity += spin * _SPIN * speed / max(own.gyration, 1e-6) ** 0.5
