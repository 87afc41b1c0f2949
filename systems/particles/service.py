"""`engine.particles`: every system's pool, and the phase that moves them."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Annotated, Any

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
from .forces import Drag, Force
from .pool import VARIANTS, Cloud, Pool
from .system import ParticleSystem

_STYLE = record_of(ParticleSystem)
_LEAST_DRAG = -10.0
_DRAG = Number(Declaration(min=_LEAST_DRAG, max=LARGEST))
_Counted = Annotated[Pool, Summary("a pool of particles", lambda pool: pool.count)]
_THROWN = Summary("a style, a drag and a pool", lambda own: own[2].count)


class _StyleReading(Reading):
    def entity(self, value: object, requires: type | None) -> Plain:
        return None  # no force acts on thrown particles


@dataclass(frozen=True)
class Thrown:
    """A game's own `throw`, for a recording."""

    __shardkit_checked__ = True

    style: ParticleSystem
    motions: NDArray[np.float32]
    """Rows of x, y and the two velocities."""
    drag: float = param(0.0, min=_LEAST_DRAG, max=LARGEST)

    def __post_init__(self) -> None:
        if self.motions.shape[1:] != (4,):
            raise ValueError("motions are rows of four numbers")


@dataclass
class ParticlePools:
    """The world's `shardkit_particles`."""

    systems: dict[int, _Counted] = state({}, "The living particles of each entity's system.")
    loose: dict[str, Annotated[tuple[ParticleSystem, float, Pool], _THROWN]] = state(
        {}, "Thrown particles, which belong to no entity, by their style and drag."
    )


@fixed_fields
class Particles:
    """Nothing else reads particles or their random streams, so they change no body's path."""

    enabled: bool

    def __init__(self, app: App) -> None:
        self.enabled = True
        """While false, none are born and those that there were are dropped."""
        self._app = app
        self._is_replaying = False
        self._journal = app.poses.journal
        self._state = ParticlePools()

    @property
    def count(self) -> int:
        """How many are alive, in all systems."""
        return sum(pool.count for _, pool in self.pools())

    def cloud(self, entity: int) -> Cloud:
        """A copy of the living particles of an entity's system, oldest first.

        Raises `SceneError` if the entity has none.
        """
        self._app.component(entity, ParticleSystem)
        return Cloud(*self._state.systems.get(entity, Pool()).living())

    def pools(self) -> Iterator[tuple[ParticleSystem, Pool]]:
        """Each system that has particles, and those particles."""
        for entity, system in self._app.query(ParticleSystem):
            if entity in self._state.systems:
                yield system, self._state.systems[entity]
        for system, _, pool in self._state.loose.values():
            yield system, pool

    @recorded
    def throw(
        self, style: ParticleSystem, positions: ArrayLike, velocities: ArrayLike, drag: float = 0.0
    ) -> None:
        """A puff of particles with no emitter, from rows of world x and y. They show next tick.

        Raises `SceneError`.
        """
        if not isinstance(style, ParticleSystem):
            raise SceneError(
                f"throw takes a ParticleSystem as its style, not {type(style).__name__}"
            )
        places, speeds = _rows(positions, velocities, "throw")
        with within("style"):
            checked = _STYLE.parse(style, _StyleReading())
            self._app.service(Images).load(checked.image, self._app.root, "image")
        with within("drag"):
            drag = _DRAG.parse(drag)
        if self._app.is_heard(Thrown):
            self._app.emit(Thrown(checked, np.hstack([places, speeds], dtype=np.float32), drag))
        if not self._is_replaying or self._journal.outside:
            self._throw(checked, places, speeds, drag)

    def _throw(self, style: ParticleSystem, places: Any, speeds: Any, drag: float) -> None:
        if self.enabled and len(places):
            data = _STYLE.encode(style)
            key = json.dumps([drag, data], default=lambda _: None)  # pixels have their own key
            if key not in self._state.loose:
                self._state.loose[key] = (style, float(drag), Pool())
            _give_birth(
                self._state.loose[key][2], style, places, speeds, self._app.random("particles")
            )

    def drop(self, entity: int, _: ParticleSystem) -> None:
        """Removes the particles of an entity's system."""
        self._state.systems.pop(entity, None)

    def run(self, app: App, dt: float) -> None:
        """The system of the `particles` phase: births, forces and movement."""
        if not self.enabled:
            self.clear()
            return
        for cls in app.component_types(Emitter):
            for entity, emitter in app.query(cls):
                self._emit(entity, emitter, dt)
        gravity, time = app.settings.gravity, app.tick * dt
        for entity, pool in self._state.systems.items():
            system = app.component(entity, ParticleSystem)
            pool.limit(system.cap)
            if pool.count:
                for holder in filter(None, system.forces):
                    place = app.try_component(holder, Transform) or Transform()
                    for force in app.components(holder):
                        if isinstance(force, Force):
                            force.apply(pool.cloud, place, time, dt)
                pool.advance(gravity * system.gravity, dt)

    def move_thrown(self, app: App, dt: float) -> None:
        """Early in the tick, so that dust does not hide the very frame in which a thing breaks."""
        for key, (system, drag, pool) in list(self._state.loose.items()):
            Drag(drag).apply(pool.cloud, Transform(), 0.0, dt)
            pool.advance(app.settings.gravity * system.gravity, dt)
            if not pool.count:
                del self._state.loose[key]

    def _emit(self, entity: int, emitter: Emitter, dt: float) -> None:
        app, holder = self._app, emitter.system or entity
        system = app.try_component(holder, ParticleSystem)
        steady, burst = emitter.due(dt)
        if system is None or not steady + burst:
            return
        count = min(steady + burst, system.cap)
        # Seeded by how many came before, so that the generator has no state to save.
        seed = entity if emitter.seed is None else emitter.seed
        random = np.random.default_rng([app.settings.seed, seed, emitter.emitted])
        emitter.emitted += count
        local = emitter.positions(count, random)
        places, speeds = _rows(local, emitter.velocities(local, random), type(emitter).__name__)
        own = app.try_component(entity, Transform) or Transform()
        turn = np.array([own.to_world(axis) - own.world_position for axis in ((1, 0), (0, 1))])
        places, speeds = places @ turn + own.world_position, speeds @ turn
        if steady > 1:  # born all through the tick, or a stream would come in bands
            places[:steady] -= speeds[:steady] * (
                np.arange(steady)[: len(places), None] * (dt / steady)
            )
        _give_birth(self._state.systems.setdefault(holder, Pool()), system, places, speeds, random)

    def save(self) -> Plain:
        """As a `Store`: every living particle."""
        return {
            "systems": [
                [entity, pool.living()] for entity, pool in sorted(self._state.systems.items())
            ],
            "loose": [
                [key, record_of(ParticleSystem).encode(style), drag, pool.living()]
                for key, (style, drag, pool) in self._state.loose.items()
            ],
        }

    @staticmethod
    def validate_saved(data: Plain, saved: SavedWorld) -> None:
        """As a `Store`: raises `ValueError` for particles that a file's world cannot have."""
        if not {entity for entity, _ in data["systems"]} <= saved.components(ParticleSystem).keys():
            raise ValueError("it has particles of a system that is not there")
        for key, style, drag, _ in data["loose"]:
            saved.check_fields("style of thrown particles", _STYLE, style)
            String().parse(key)
            _DRAG.parse(drag)
        for *_, rows in (*data["systems"], *data["loose"]):
            *_, age, aging, variant = cloud = Cloud(*rows)
            is_in_range = (
                (age >= 0) & (age < 1) & (aging >= 0) & (variant >= 0) & (variant < VARIANTS)
            )
            if cloud.x.ndim != 1 or not is_in_range.all():
                raise ValueError("a particle's age is out of range")

    def prepare(self, data: Plain) -> Callable[[], None]:
        """As a `Store`: reads what `save` gave."""
        pools = {entity: Pool(rows) for entity, rows in data["systems"]}
        loose = {
            key: (record_of(ParticleSystem).restore(style), float(drag), Pool(rows))
            for key, style, drag, rows in data["loose"]
        }

        def commit() -> None:
            self._state.systems, self._state.loose = pools, loose

        return commit

    def clear(self) -> None:
        """Removes every particle."""
        self._state.systems, self._state.loose = {}, {}


def throw_effect(
    app: App, style: ParticleSystem, positions: Any, velocities: Any, drag: float = 0.0
) -> None:
    """As `Particles.throw`, for an effect that a mirror or a replay makes again from its event.

    It is quicker, because nothing is checked or recorded.
    """
    app.service(Particles)._throw(style, positions, velocities, drag)


def replay_throws(app: App) -> None:
    """From now on a plugin's throws come from the recording, and not from its calls."""

    def throw(own: Thrown) -> None:
        throw_effect(app, own.style, own.motions[:, :2], own.motions[:, 2:], own.drag)

    app.service(Particles)._is_replaying = True
    app.on(Thrown, throw, local=True)


def _rows(positions: ArrayLike, velocities: ArrayLike, source: str) -> tuple[Floats, Floats]:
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
    strays, variants = random.random((2, len(places)))
    lifetimes = system.lifetime * (1 + system.lifetime_spread * (2 * strays - 1))
    pool.add(places, speeds, lifetimes, np.floor(variants * VARIANTS), system.cap)
