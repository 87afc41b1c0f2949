"""What is in the way of a blast."""

import math

import numpy as np
import pymunk
from numpy.typing import NDArray

from ....ecs import LARGEST, App
from ....psr import Vec2
from ...geometry import Floats
from ...physics import Body, Physics, is_ghost
from ..model import Piece

_RAYS = 180


class BlastOcclusion:
    """Taken before anything breaks, so that a wall shelters even from the blast that fells it."""

    def __init__(self, app: App, center: Vec2, radius: float) -> None:
        self._app = app
        self._physics = app.service(Physics)
        self._center = center
        ends = np.array([center + Vec2(radius, 0).rotated(n * 360 / _RAYS) for n in range(_RAYS)])
        self._hits = [
            [
                (hit.distance, self._whole_of(hit.body))
                for hit in self._physics.ray(center, end)
                if hit.distance > 0 and not is_ghost(app.try_component(hit.entity, Body))
            ]
            for end in ends.clip(-LARGEST, LARGEST).tolist()
        ]

    def _whole_of(self, body: pymunk.Body) -> object:
        """Nothing hides behind itself, or behind its own pieces."""
        piece = self._app.try_component(self._physics.entity_of(body), Piece)
        return body if piece is None else piece.source

    def exposed(self, body: pymunk.Body, points: Floats) -> NDArray[np.bool_]:
        """For world points on a body."""
        own, offsets = self._whole_of(body), points - self._center
        rays = (
            np.rint(np.arctan2(offsets[:, 1], offsets[:, 0]) * _RAYS / math.tau).astype(int) % _RAYS
        )
        clear = {
            ray: next((distance for distance, whole in self._hits[ray] if whole != own), math.inf)
            for ray in set(rays.tolist())
        }
        exposed: NDArray[np.bool_] = (
            np.hypot(*offsets.T) <= np.array([clear[r] for r in rays.tolist()]) * 1.02
        )
        return exposed
