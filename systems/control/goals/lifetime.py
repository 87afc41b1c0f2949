"""The `lifetime` component, which despawns its entity after a time."""

from collections.abc import Callable
from dataclasses import dataclass

from ....ecs import App, Phase
from ....psr import fixed_fields, param, state


@fixed_fields
@dataclass
class Lifetime:
    """Despawns its entity after a time. `lifetime: 2` is short for `{seconds: 2}`."""

    __shardkit_shorthand__ = "seconds"

    seconds: float = param(1.0, "The entity has this long left.", unit="s", min=0)
    lived: float = state(0.0, "The lifetime has been running down for this long.", unit="s", min=0)


def _keep_age(_: int, before: Lifetime) -> Callable[[Lifetime], None]:
    """Returns a reload hook that counts a new lifetime from the entity's birth, not from the
    reload.
    """
    left = before.seconds
    lived = before.lived

    def subtract_age(lifetime: Lifetime) -> None:
        if lifetime is not before or lifetime.seconds != left:
            lifetime.seconds = max(lifetime.seconds - lived, 0.0)
            lifetime.lived = lived

    return subtract_age


def add_lifetimes(app: App) -> None:
    """Registers the `lifetime` component, and the system that counts it down."""

    def age(app: App, dt: float) -> None:
        due = []
        for entity, lifetime in app.query(Lifetime):
            lifetime.seconds = max(lifetime.seconds - dt, 0.0)
            lifetime.lived += dt
            if lifetime.seconds < 1e-9:
                due.append(entity)
        if due:
            app.despawn_all(due)

    app.register_component("lifetime", Lifetime)
    app.watch(Lifetime, reloading=_keep_age)
    app.add_system(age, Phase.ACTUATORS, name="lifetimes")
