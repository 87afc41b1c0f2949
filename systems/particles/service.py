"""The service that keeps every pool of particles, and the systems that fill and move them."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...ecs import LARGEST, App, Transform
from ...ecs.state import SavedWorld
from ...ecs.tick import recorded
from ...ecs.world import OVERFLOWING
from ...psr import Plain, Reading, SceneError, fixed_fields, param, record_of
from ...psr.errors import within
from ...psr.fields import Declaration, state
from ...psr.kinds import Summary
from ...psr.scalars import Number, String
from ..geometry import Floats
from ..images import Images
from .emitter import Emitter
from .forces import Force
from .landing import FindStops, steer
from .pool import VARIANTS, Cloud, Pool
from .system import ParticleSystem

_STYLE = record_of(ParticleSystem)
_LOOKING_AHEAD = 0.1
"""Thrown particles that land are checked against the ground for this many seconds at a time."""
_LEAST_DRAG = -10.0
_DRAG = Number(Declaration(min=_LEAST_DRAG, max=LARGEST))


class _StyleReading(Reading):
    """Reads the style of thrown particles."""

    def entity(self, value: object, requires: type | None) -> Plain:
        """Returns None for each of the style's `forces`, since none acts on thrown particles."""
        return None


@dataclass(frozen=True)
class Thrown:
    """The event that tells a recording of a game's call to `Particles.throw`."""

    __shardkit_checked__ = True

    style: ParticleSystem
    motions: NDArray[np.float32]
    """Each particle is a row of x, y, and its velocity along x and y."""
    drag: float = param(
        0.0,
        "Their speed falls by a factor of e this many times a second.",
        min=_LEAST_DRAG,
        max=LARGEST,
    )

    def __post_init__(self) -> None:
        if self.motions.shape[1:] != (4,):
            raise ValueError("motions are rows of four numbers")


class _ThrownPool(NamedTuple):
    """All the thrown particles that have the same style and drag."""

    style: ParticleSystem
    drag: float
    pool: Pool


_CountedPool = Annotated[Pool, Summary("a pool of particles", lambda pool: pool.count)]
_CountedThrownPool = Annotated[
    _ThrownPool, Summary("a style, a drag and a pool", lambda thrown: thrown.pool.count)
]


@dataclass
class ParticlePools:
    """Holds every pool of particles. It is the world's repository `shardkit_particles`."""

    systems: dict[int, _CountedPool] = state({}, "It holds the particles of each entity's system.")
    loose: dict[str, _CountedThrownPool] = state(
        {}, "It holds thrown particles, which belong to no entity, by their style and drag."
    )


@fixed_fields
class Particles:
    """Keeps and moves all the particles, and is the `Store` that saves them.

    It is `engine.particles`. Nothing else reads particles or their random streams, so they change
    no body's path.
    """

    enabled: bool

    def __init__(self, app: App) -> None:
        self.enabled = True
        """While false, none are born and those that there were are dropped."""
        self._app = app
        self._is_replaying = False
        self._journal = app.poses.journal
        self._state = ParticlePools()
        self._find_stops: FindStops | None = None

    @property
    def count(self) -> int:
        """The number of living particles, in all systems."""
        return sum(pool.count for _, pool in self.pools())

    def cloud(self, entity: int) -> Cloud:
        """Returns a copy of the living particles of an entity's system, oldest first.

        Raises `SceneError` if the entity has no system.
        """
        self._app.component(entity, ParticleSystem)
        return Cloud(*self._state.systems.get(entity, Pool()).living())

    def pools(self) -> Iterator[tuple[ParticleSystem, Pool]]:
        """Yields each system that has a pool, with that pool. Thrown particles come last."""
        for entity, system in self._app.query(ParticleSystem):
            if entity in self._state.systems:
                yield system, self._state.systems[entity]
        for system, _, pool in self._state.loose.values():
            yield system, pool

    @recorded
    def throw(
        self, style: ParticleSystem, positions: ArrayLike, velocities: ArrayLike, drag: float = 0.0
    ) -> None:
        """Adds particles that have no emitter, from rows of world x and y. They show next tick.

        Raises `SceneError` for a bad style or drag, or for rows that are not two finite numbers.
        """
        if not isinstance(style, ParticleSystem):
            raise SceneError(
                f"throw takes a ParticleSystem as its style, not {type(style).__name__}"
            )
        places, speeds = _checked_rows(positions, velocities, "throw")
        with within("style"):
            checked = _STYLE.parse(style, _StyleReading())
            self._app.service(Images).load(checked.image, self._app.root, "image")
        with within("drag"):
            drag = _DRAG.parse(drag)
        if self._app.is_heard(Thrown):
            self._app.emit(Thrown(checked, np.hstack([places, speeds], dtype=np.float32), drag))
        # In a replay, a plugin's throws come from the recording. The host's own still count.
        if not self._is_replaying or self._journal.outside:
            self._throw(checked, places, speeds, drag)

    def _throw(self, style: ParticleSystem, places: Any, speeds: Any, drag: float) -> None:
        if self.enabled and len(places):
            pool = self._pool_for(style, drag)
            _give_birth(pool, style, places, speeds, self._app.random("particles"))

    def _pool_for(self, style: ParticleSystem, drag: float) -> Pool:
        for thrown in self._state.loose.values():
            if thrown.style is style and thrown.drag == drag:
                return thrown.pool
        # An image's array is left out of the key, since its own key is there to stand for it.
        key = json.dumps([drag, _STYLE.encode(style)], default=lambda _: None)
        return self._state.loose.setdefault(key, _ThrownPool(style, float(drag), Pool())).pool

    def _drop_pool(self, entity: int, _: ParticleSystem) -> None:
        self._state.systems.pop(entity, None)

    def _run_systems(self, app: App, dt: float) -> None:
        """Runs the `particles` phase: births, then forces, and then movement."""
        if not self.enabled:
            self.clear()
            return
        for emitter_type in app.component_types(Emitter):
            for entity, emitter in app.query(emitter_type):
                self._emit(entity, emitter, dt)
        for entity, pool in self._state.systems.items():
            system = app.component(entity, ParticleSystem)
            pool.limit(system.cap)
            if pool.count:
                self._apply_forces(system, pool, dt)
                if system.lands:
                    self._land([(system, pool)], dt)
                pool.advance(app.settings.gravity * system.gravity, dt)
        if self._state.loose:
            self._land_all(dt)

    def _apply_forces(self, system: ParticleSystem, pool: Pool, dt: float) -> None:
        app = self._app
        for entity in filter(None, system.forces):
            place = app.try_component(entity, Transform) or Transform()
            for component in app.components(entity):
                if isinstance(component, Force):
                    component.apply(pool.cloud, place, app.tick * dt, dt)

    def _move_thrown(self, app: App, dt: float) -> None:
        """Moves the thrown particles.

        It runs early in the tick, so that dust does not hide the frame in which a thing breaks.
        """
        if not self._state.loose:
            return
        self._land_newborn(dt)
        gravity = app.settings.gravity
        for key, (style, drag, pool) in list(self._state.loose.items()):
            pool.advance(gravity * style.gravity, dt, drag)
            if not pool.count:
                del self._state.loose[key]

    def _land_newborn(self, dt: float) -> None:
        """Looks ahead for the pools with new particles, until the next look for all."""
        period = _ticks_between_looks(dt)
        ticks_left = period - self._app.tick % period
        landing = self._landing_pools()
        with_newborn = [(style, pool) for style, pool in landing if pool.has_newborn]
        if with_newborn:
            self._land(landing if ticks_left == period else with_newborn, ticks_left * dt)

    def _land_all(self, dt: float) -> None:
        """Looks ahead for all thrown particles, at the end of one tick in a few.

        A tick that has thrown some is long already. It leaves this to the next, which must look.
        """
        period = _ticks_between_looks(dt)
        if (self._app.tick + 1) % period == 0:
            landing = self._landing_pools()
            if not any(pool.has_newborn for _, pool in landing):
                self._land(landing, period * dt)

    def _landing_pools(self) -> list[tuple[ParticleSystem, Pool]]:
        return [(style, pool) for style, _, pool in self._state.loose.values() if style.lands]

    def _land(self, pools: list[tuple[ParticleSystem, Pool]], seconds: float) -> None:
        if pools and self._find_stops:
            steer(pools, self._app.settings.gravity, seconds, self._find_stops)

    def _emit(self, entity: int, emitter: Emitter, dt: float) -> None:
        """Adds the particles that an emitter gives in this tick to its system's pool."""
        app = self._app
        system_entity = emitter.system or entity
        system = app.try_component(system_entity, ParticleSystem)
        steady, burst = emitter.due(dt)
        if system is None or steady + burst == 0:
            return
        count = min(steady + burst, system.cap)
        # Seeded by how many came before, so that the generator has no state to save.
        seed = entity if emitter.seed is None else emitter.seed
        random = np.random.default_rng([app.settings.seed, seed, emitter.emitted])
        emitter.emitted += count
        positions = emitter.positions(count, random)
        velocities = emitter.velocities(positions, random)
        places, speeds = _checked_rows(positions, velocities, type(emitter).__name__)

        transform = app.try_component(entity, Transform) or Transform()
        origin = transform.world_position
        rotation = np.array([transform.to_world(axis) - origin for axis in ((1, 0), (0, 1))])
        places = places @ rotation + origin
        speeds = speeds @ rotation
        if steady > 1:  # they are born all through the tick, or a stream would come in bands
            delays = np.arange(steady)[: len(places), None] * (dt / steady)
            places[:steady] -= speeds[:steady] * delays
        pool = self._state.systems.setdefault(system_entity, Pool())
        _give_birth(pool, system, places, speeds, random)

    def save(self) -> Plain:
        """Returns every living particle, as plain data."""
        return {
            "systems": [
                [entity, pool.living()] for entity, pool in sorted(self._state.systems.items())
            ],
            "loose": [
                [key, _STYLE.encode(style), drag, pool.living()]
                for key, (style, drag, pool) in self._state.loose.items()
            ],
        }

    @staticmethod
    def validate_saved(data: Plain, saved: SavedWorld) -> None:
        """Raises `ValueError` for saved particles that a file's world cannot have."""
        if not {entity for entity, _ in data["systems"]} <= saved.components(ParticleSystem).keys():
            raise ValueError("it has particles of a system that is not there")
        for key, style, drag, _ in data["loose"]:
            saved.check_fields("style of thrown particles", _STYLE, style)
            String().parse(key)
            _DRAG.parse(drag)
        for *_, rows in (*data["systems"], *data["loose"]):
            cloud = Cloud(*rows)
            is_alive = (cloud.age >= 0) & (cloud.age < 1) & (cloud.aging >= 0)
            has_variant = (cloud.variant >= 0) & (cloud.variant < VARIANTS)
            if cloud.x.ndim != 1 or not (is_alive & has_variant).all():
                raise ValueError("a particle's age is out of range")

    def prepare(self, data: Plain) -> Callable[[], None]:
        """Reads what `save` gave, and returns a function that puts those particles in place."""
        systems = {entity: Pool(rows) for entity, rows in data["systems"]}
        loose = {
            key: _ThrownPool(_STYLE.restore(style), float(drag), Pool(rows))
            for key, style, drag, rows in data["loose"]
        }

        def commit() -> None:
            self._state.systems = systems
            self._state.loose = loose

        return commit

    def clear(self) -> None:
        """Removes every particle."""
        self._state.systems = {}
        self._state.loose = {}


def throw_effect(
    app: App, style: ParticleSystem, positions: Any, velocities: Any, drag: float = 0.0
) -> None:
    """Throws the particles of an effect that a mirror or a replay makes again from its event.

    It is quicker than `Particles.throw`, because nothing is checked or recorded.
    """
    app.service(Particles)._throw(style, positions, velocities, drag)


def land_particles_with(app: App, find_stops: FindStops) -> None:
    """Gives the particles the function that says where the ground stops them."""
    app.service(Particles)._find_stops = find_stops


def replay_throws(app: App) -> None:
    """Has a plugin's throws come from the recording from now on, and not from its calls."""

    def throw(event: Thrown) -> None:
        throw_effect(app, event.style, event.motions[:, :2], event.motions[:, 2:], event.drag)

    app.service(Particles)._is_replaying = True
    app.on(Thrown, throw, local=True)


def _ticks_between_looks(dt: float) -> int:
    return max(round(_LOOKING_AHEAD / dt), 1)


def _checked_rows(
    positions: ArrayLike, velocities: ArrayLike, source: str
) -> tuple[Floats, Floats]:
    """Returns both as rows of x and y. Raises `SceneError`, naming `source`, if they are not."""
    try:
        places = np.array(positions, float).reshape(-1, 2)
        speeds = np.broadcast_to(np.asarray(velocities, float), places.shape)
    except (TypeError, ValueError):
        places = speeds = np.full((1, 2), np.nan)
    if not (np.abs([places, speeds]) < OVERFLOWING).all():
        raise SceneError(f"{source}: positions and velocities are rows of two finite numbers")
    return places, speeds


def _give_birth(
    pool: Pool, system: ParticleSystem, places: Floats, speeds: Floats, random: np.random.Generator
) -> None:
    """Adds particles to a pool, each with a random lifetime and variant."""
    strays, variants = random.random((2, len(places)))
    lifetimes = system.lifetime * (1 + system.lifetime_spread * (2 * strays - 1))
    pool.add(places, speeds, lifetimes, np.floor(variants * VARIANTS), system.cap)
