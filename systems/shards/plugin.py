"""Provides `Shards`, and registers their store and their system."""

from ...ecs import App, Order, Phase
from ..particles import land_particles_with, particles_plugin
from .flight import ShardFlight
from .service import Shards
from .table import ShardTable


def shards_plugin(app: App) -> None:
    """Provides `Shards`, and gives particles a ground. It needs `physics_plugin` first."""
    app.add_plugin(particles_plugin)
    table = ShardTable(app)
    app.provide(table)
    app.provide(Shards(app))
    app.register_store("shardkit_shards", table)
    flight = ShardFlight(app)
    app.provide(flight)
    app.add_system(flight.run, Phase.DAMAGE, order=Order.JUST_BEFORE, name="shards", local=True)
    land_particles_with(app, flight.land)
