"""`engine.physics`: what a game may ask of the physics. The work is done in `core.py`."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
import pymunk
from numpy.typing import ArrayLike

from ...ecs import LARGEST, App, Box, Draft, Handle, Settings
from ...ecs.tick import listed, recorded
from ...psr import Point, ShardkitError, Vec2, fixed_fields, record_of
from ..geometry import Floats
from ..materials import Material
from .body_arrays import BodyArrays, add_forces, arrays_of
from .components import ALL_LAYERS, BURST_LAYER, Body, Collider
from .contacts import Impact
from .core import PhysicsCore
from .influences import Influence, LooseThings
from .movers import RectMove
from .space import Joints, Points, Queries, StaticMatter, arguments, rigid_of

_ALL_BUT_BURSTS = ALL_LAYERS ^ (1 << BURST_LAYER)
_DEFAULT_MATERIAL = Material()


@fixed_fields
class Physics(Queries):
    """`engine.physics` gives the pymunk Space, and answers questions about what is where.

    A call raises `SceneError` for an entity that has no body, or a number that is not finite.
    """

    borrowed: bool
    """This is true if the Space is the host's."""
    joints: Joints
    """This finds the joints on a body, and their pymunk constraints."""
    core: PhysicsCore
    """This is for shardkit's own systems. It may change in any release."""

    def __init__(self, app: App, space: pymunk.Space | None) -> None:
        if space is not None and not isinstance(space, pymunk.Space):
            raise ShardkitError(f"space must be a pymunk.Space, not {type(space).__name__}")
        self.core = PhysicsCore(app, space, self._spread_shifts)
        self.borrowed = space is not None
        self.joints = self.core.joints
        self._app = app
        self._bodies = self.core.bodies
        self._journal = app.poses.journal

    @property
    def space(self) -> pymunk.Space:
        """The pymunk Space. A restore replaces the engine's own, and sends `SpaceReplacedEvent`."""
        self.core.store.host_has_space = True
        self.core.settings.sync()
        return self._bodies.synced_space()

    @property
    def impacts(self) -> list[Impact]:
        """The impacts of the running tick. Systems read them in the damage phase."""
        return self.core.impacts

    @property
    def body_count(self) -> int:
        """The number of entities that have a body."""
        return len(self._bodies.by_entity)

    @property
    def pixels_per_unit(self) -> float:
        """The scale of the running scene. It is guessed from gravity if the settings give none."""
        return self.core.settings.scale_for(self._app.settings)

    def scale_for(self, settings: Settings) -> float:
        """Returns the `pixels_per_unit` of a world with these settings, such as a draft's."""
        return self.core.settings.scale_for(settings)

    @property
    def is_influenced(self) -> bool:
        """Whether any influence, such as water or a force zone, is active."""
        return bool(self.core.influences.active)

    def is_y_up(self, settings: Settings) -> bool:
        """Returns whether +y is up in a world with these settings."""
        return self.core.settings.is_y_up(settings)

    def material(self, name: str | None, draft: Draft | None = None) -> Material:
        """Returns a material in the units of the running scene, or of the scene of `draft`."""
        source = draft or self._app
        material = source.definition("materials", name) if name else _DEFAULT_MATERIAL
        return material.in_units(self.core.settings.scale_for(source.settings))

    def collider(self, entity: int) -> Collider:
        """Returns the body's collider, whether that comes from its shape or is a component."""
        return rigid_of(self._app, self._bodies, entity).collider

    def carrier(self, entity: int) -> int | None:
        """Returns the entity whose body carries one: itself or an ancestor, or else None.

        That is the nearest whose body is not static, or else the nearest that has a body at all.
        """
        app = self._app
        with_bodies = app.search(entity, Body, where="up")
        moving = (holder for holder in with_bodies if app.component(holder, Body).type != "static")
        return next(moving, with_bodies[0] if with_bodies else None)

    def bodies_in(self, box: Box | None = None) -> BodyArrays:
        """Returns as arrays the dynamic bodies whose bounding boxes meet a box, or else all."""
        if box is None:
            return arrays_of(self._bodies, sorted(self._bodies.by_entity))
        return arrays_of(self._bodies, self.entities_in(box, exact=False))

    @recorded
    def apply_forces(self, entities: ArrayLike, forces: ArrayLike, wake: bool = False) -> None:
        """Pushes each of some bodies at its centre of mass during the next tick.

        A body that is asleep is left so, unless `wake` is true. Ids with no body are skipped.
        """
        add_forces(self._bodies, entities, forces, wake)

    def add_influence(self, influence: Influence) -> Handle:
        """Has an influence act on all bodies and shards, and returns a handle that removes it.

        Raises `ShardkitError` if it is no `Influence`.
        """
        if not isinstance(influence, Influence):
            raise ShardkitError(f"add_influence takes an Influence, not {influence!r}")
        self.core.influences.all.append(influence)
        return Handle(lambda: self.core.influences.all.remove(influence))

    def gravity_at(self, point: Point, entity: int | None = None) -> Vec2:
        """Returns the gravity at a point: the world's, and that of each zone with `gravity`.

        A zone with a `tag` counts only for an `entity` that has it.
        """
        return self.core.gravity_at(arguments.point("point", point), entity)

    def gravities_at(self, points: Points) -> Points:
        """Returns the gravity at many points. Each vector is a complex number."""
        return self.core.influences.gravities_at(points)

    def wind_at(self, point: Point) -> Vec2:
        """Returns the acceleration, apart from gravity, of a speck that is at rest at a point."""
        point = arguments.point("point", point)
        if not self.is_influenced:
            return Vec2()
        speck = LooseThings.at(np.array([complex(*point)]))
        self.core.influences.act(speck, 1 / self._app.settings.tick_rate)
        wind = speck.accelerations.item()
        return Vec2(wind.real, wind.imag) if abs(wind) < LARGEST else Vec2()

    def depths_at(self, points: Points) -> Floats:
        """Returns how far some points, as complex numbers, are under any liquid's surface, or 0."""
        return self.core.influences.depths_at(points)

    def static_matter(self) -> StaticMatter:
        """Returns a new reader of the static shapes, for a plugin that keeps a map of them."""
        return StaticMatter(self._bodies)

    def move_rect(self, rect: Any, motion: Point, step: float = 0, *, mask: Any = None) -> RectMove:
        """Returns where a Rect or an FRect comes to, if it slides by `motion` along what is solid.

        It climbs what is up to `step` high. `mask` has the layers that stop it: by default all but
        that of a burst's pieces. Nothing is changed, not even the Rect.
        """
        layers = _ALL_BUT_BURSTS if mask is None else record_of(Body).parse({"mask": mask}).mask
        rect = getattr(rect, "_rect", rect)  # which is how Pygame Zero's Actor keeps it
        return self.core.rect_mover.move(rect, motion, step, layers)

    def after_step(self, dt: float) -> int:
        """Takes in a step that the host made, runs the ticks that are due, and returns how many.

        Raises `ShardkitError` inside one of pymunk's callbacks.
        """
        return self.core.after_host_step(arguments.number("dt", dt, min=0))

    @recorded
    def let_pass(self, entities: Iterable[int], seconds: float) -> None:
        """Stops these bodies from colliding with each other for a while."""
        self.core.overrides.let_pass(self._with_bodies(entities), self._tick_after(seconds))

    @recorded
    def lubricate(self, entities: Iterable[int], friction: float, seconds: float) -> None:
        """Limits the friction of these bodies for a while."""
        friction = arguments.number("friction", friction, min=0, max=1e6)
        with_bodies = self._with_bodies(entities)
        self.core.overrides.lubricate(with_bodies, friction, self._tick_after(seconds))

    @recorded
    def _spread_shifts(self, entities: list[int], seconds: float) -> None:
        """Adds to the time over which the host's moves of these bodies count as having been made.

        It is here, and not in the core, because recordings name it as a method of this class.
        """
        shifts = self._bodies.state.shifts
        for entity in entities:
            if entity in shifts:
                shifts[entity][3] += seconds

    def _with_bodies(self, entities: Iterable[int]) -> list[int]:
        """Returns those of the entities that have a body."""
        return [
            int(entity)
            for entity in listed(entities, "entities")
            if isinstance(entity, Hashable) and entity in self._bodies.by_entity
        ]

    def _tick_after(self, seconds: float) -> int:
        seconds = arguments.number("seconds", seconds, min=0)
        return self._app.tick + 1 + round(seconds * self._app.settings.tick_rate)
