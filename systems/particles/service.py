"""`engine.particles`: every system's pool, and the phase that moves them."""

import copy
import json
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from ...ecs import App, Transform
from ...ecs.journal import recorded
from ...psr import Plain, SceneError, record_of
from ..geometry import Floats
from .emitter import Emitter
from .forces import Drag, Force
from .pool import VARIANTS, Cloud, Pool
from .system import ParticleSystem


class Particles:
    """Nothing else reads particles or their random streams, so they change no body's path."""

    def __init__(self, app: App) -> None:
        self.enabled = True
        """While false, none are born and those that there were are dropped."""
        self._app = app
        self._journal = app.poses.journal
        self._pools: dict[int, Pool] = {}
        self._loose: dict[str, tuple[ParticleSystem, float, Pool]] = {}
        """Thrown particles, which belong to no entity, by their style and drag."""

    @property
    def count(self) -> int:
        return sum(pool.count for _, pool in self.pools())

    def cloud(self, entity: int) -> Cloud:
        """A copy of the living particles of an entity's system, oldest first."""
        self._app.component(entity, ParticleSystem)
        return Cloud(*self._pools.get(entity, Pool()).living())

    def pools(self) -> Iterator[tuple[ParticleSystem, Pool]]:
        for entity, system in self._app.query(ParticleSystem):
            if entity in self._pools:
                yield system, self._pools[entity]
        for system, _, pool in self._loose.values():
            yield system, pool

    @recorded
    def throw(
        self, style: ParticleSystem, positions: ArrayLike, velocities: ArrayLike, drag: float = 0.0
    ) -> None:
        """A puff of particles with no emitter, from rows of world x and y. They show next tick."""
        if not isinstance(style, ParticleSystem):
            raise SceneError(
                f"throw takes a ParticleSystem as its style, not {type(style).__name__}"
            )
        places, speeds = _rows(positions, velocities, "throw")
        if self.enabled and len(places):
            data = record_of(ParticleSystem).encode(style)
            key = json.dumps([drag, data], default=lambda _: None)  # pixels have their own key
            if key not in self._loose:
                self._loose[key] = (copy.deepcopy(style), float(drag), Pool())
            _give_birth(self._loose[key][2], style, places, speeds, self._app.random("particles"))

    def drop(self, entity: int, _: ParticleSystem) -> None:
        self._pools.pop(entity, None)

    def run(self, app: App, dt: float) -> None:
        if not self.enabled:
            self.clear()
            return
        for cls in app.component_types(Emitter):
            for entity, emitter in app.query(cls):
                self._emit(entity, emitter, dt)
        gravity, time = app.settings.gravity, app.tick * dt
        for entity, pool in self._pools.items():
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
        for key, (system, drag, pool) in list(self._loose.items()):
            Drag(drag).apply(pool.cloud, Transform(), 0.0, dt)
            pool.advance(app.settings.gravity * system.gravity, dt)
            if not pool.count:
                del self._loose[key]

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
        _give_birth(self._pools.setdefault(holder, Pool()), system, places, speeds, random)

    def save(self) -> Plain:
        return {
            "systems": [[entity, pool.living()] for entity, pool in sorted(self._pools.items())],
            "loose": [
                [key, record_of(ParticleSystem).encode(style), drag, pool.living()]
                for key, (style, drag, pool) in self._loose.items()
            ],
        }

    def prepare(self, data: Plain) -> Callable[[], None]:
        pools = {entity: Pool(rows) for entity, rows in data["systems"]}
        loose = {
            key: (_saved_style(style), float(drag), Pool(rows))
            for key, style, drag, rows in data["loose"]
        }

        def commit() -> None:
            self._pools, self._loose = pools, loose

        return commit

    def clear(self) -> None:
        self._pools, self._loose = {}, {}


def _saved_style(data: Plain) -> ParticleSystem:
    style: ParticleSystem = record_of(ParticleSystem).decode(data)
    record_of(ParticleSystem).encode(style)  # which raises for a value of another type
    return style


def _rows(positions: ArrayLike, velocities: ArrayLike, source: str) -> tuple[Floats, Floats]:
    try:
        places = np.array(positions, float).reshape(-1, 2)
        speeds = np.broadcast_to(np.asarray(velocities, float), places.shape)
    except (TypeError, ValueError):
        places = speeds = np.full((1, 2), np.nan)
    if not (np.isfinite(places).all() and np.isfinite(speeds).all()):
        raise SceneError(f"{source}: positions and velocities are rows of two finite numbers")
    return places, speeds


def _give_birth(
    pool: Pool, system: ParticleSystem, places: Floats, speeds: Floats, random: np.random.Generator
) -> None:
    strays, variants = random.random((2, len(places)))
    lifetimes = system.lifetime * (1 + system.lifetime_spread * (2 * strays - 1))
    pool.add(places, speeds, lifetimes, np.floor(variants * VARIANTS), system.cap)
