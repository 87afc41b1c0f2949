"""The `lifetime` component."""

from dataclasses import dataclass

from ....ecs import App, Phase
from ....psr import param


@dataclass
class Lifetime:
    """Its entity goes when this has run down. `lifetime: 2` is short for `{seconds: 2}`."""

    __shardkit_shorthand__ = "seconds"

    seconds: float = param(1.0, "Left.", unit="s", min=0)


def add_lifetimes(app: App) -> None:
    def age(app: App, dt: float) -> None:
        due = []
        for entity, own in app.query(Lifetime):
            own.seconds = max(own.seconds - dt, 0.0)
            if own.seconds < 1e-9:
                due.append(entity)
        if due:
            app.despawn_all(due)

    app.register_component("lifetime", Lifetime)
    app.add_system(age, Phase.ACTUATORS, name="lifetimes")
