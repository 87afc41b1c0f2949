"""The scene's settings as they apply to the Space: gravity, damping, scale and which way is up."""

import math

from ....ecs import App, Settings
from ....psr import Vec2
from ....psr.errors import warn
from . import arguments
from .bodies import Bodies

_GRAVITY_IN_PIXELS = 900
_SLOP = 0.1
"""Shapes may overlap by this many pixels before pymunk pushes them apart."""


class SpaceSettings:
    """Keeps the settings and the Space in agreement, since the host may change either."""

    def __init__(self, app: App, bodies: Bodies, is_borrowed: bool) -> None:
        self._app = app
        self._bodies = bodies
        self.is_borrowed = is_borrowed
        """This is true if the Space is the host's."""
        self._agreed_gravity: Vec2 | None = None
        self._agreed_damping: float | None = None

    def sync(self) -> None:
        """Copies gravity and damping from whichever of the two was changed last to the other.

        A borrowed Space always has its way.
        """
        settings = self._app.settings
        space = self._bodies.space
        if not self.is_borrowed and settings.gravity != self._agreed_gravity:
            space.gravity = arguments.point("gravity", settings.gravity)
            space.collision_slop = _SLOP / self.pixels_per_unit
        if self.is_borrowed and not self._app.restoring:
            self._warn_if_overruled("gravity", self._agreed_gravity, Vec2(*space.gravity))
            self._warn_if_overruled("damping", self._agreed_damping, space.damping)
        self._agreed_gravity = vars(settings)["gravity"] = Vec2(*space.gravity)
        if not self.is_borrowed and settings.damping != self._agreed_damping:
            space.damping = settings.damping
        if settings.damping != space.damping and 0 <= space.damping <= 1:
            settings.damping = space.damping
        self._agreed_damping = settings.damping

    def _warn_if_overruled(self, name: str, agreed: object, in_space: object) -> None:
        wanted = getattr(self._app.settings, name)
        default = getattr(Settings, name)
        if wanted not in (agreed, in_space, default):
            warn(f"settings.{name}: has no effect on a borrowed Space; set `space.{name}`")

    def reset(self) -> None:
        """Makes the next `sync` treat the settings as newly changed."""
        self._agreed_gravity = self._agreed_damping = None

    @property
    def pixels_per_unit(self) -> float:
        """Returns the scale of the running scene."""
        return self.scale_for(self._app.settings)

    def scale_for(self, settings: Settings) -> float:
        """Returns the settings' `pixels_per_unit`, or a guess from gravity if they give none."""
        if settings.pixels_per_unit is not None:
            return settings.pixels_per_unit
        pull = math.hypot(*(self._bodies.space.gravity if self.is_borrowed else settings.gravity))
        is_in_metres = 3 <= pull <= 40
        return _GRAVITY_IN_PIXELS / pull if is_in_metres else 1.0

    def is_y_up(self, settings: Settings) -> bool:
        """Returns whether +y is up. Gravity decides if the settings do not say."""
        gravity = self._bodies.space.gravity if self.is_borrowed else settings.gravity
        return gravity[1] < 0 if settings.y_up is None else settings.y_up
