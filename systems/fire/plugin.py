"""Provides `Fire`, and registers its component, its events, its store and its systems."""

import functools

from ...ecs import App, Order, Phase
from ..control import FlameEvent
from ..destruction import Destruction, Piece
from .blazes import Blazes
from .burner import Burner
from .flames import FlameThrower, Steam, show_steam
from .service import Fire
from .state import Alight, FireState, IgnitedEvent


def fire_plugin(app: App) -> None:
    """Provides `Fire`. It needs `control_plugin` first."""
    state = FireState()
    blazes = Blazes(app)
    burner = Burner(app, state, blazes)
    fire = Fire(app, state)
    app.provide(fire)
    app.register_component("alight", Alight)
    app.register_event("ignited", IgnitedEvent)
    app.register_event("steam", Steam)
    app.register_store("shardkit_fire", state, local=True, repositories={"shardkit_fire": state})
    app.service(Destruction).pass_to_pieces(Alight)
    app.watch(Alight, removed=blazes.forget)
    app.watch(Piece, removed=blazes.forget)
    app.on(FlameEvent, lambda flame: fire.ignite(flame.position, flame.radius, by=flame.by))
    app.on(Steam, functools.partial(show_steam, app), local=True)
    # What they weaken and remove is then dealt with in the same tick.
    first = Order.JUST_BEFORE
    app.add_system(burner.carry_out_orders, Phase.DAMAGE, order=first, name="kindling")
    app.add_system(burner.give_turns, Phase.DAMAGE, order=first, name="fire", needs=Alight)
    flames = FlameThrower(app, blazes)
    app.add_system(flames.run, Phase.PARTICLES, name="flames", local=True, needs=Alight)
