"""Registers `destructible`, and the phases from damage to pieces. It needs the physics."""

import numpy.ma  # noqa: F401  (or `np.unique` imports it in the frame of the first hit)

from ...ecs import App, Order, Phase, ReloadEvent, RestoreEvent, Transform
from ...ecs.catalog import Store
from ..particles import particles_plugin
from ..physics import PLACEMENT, Body, Collider, Joint, Shape
from .families import MirroredFamilies
from .model import (
    BlastEvent,
    BuriedEvent,
    CutEvent,
    DestroyedEvent,
    Destructible,
    ExplosionEvent,
    FillEvent,
    Piece,
    SplitEvent,
    Tile,
    TileBrokenEvent,
    TileGrid,
)
from .pieces import Burster
from .service import Destruction

_EVENTS = {
    "split": SplitEvent,
    "cut": CutEvent,
    "fill": FillEvent,
    "buried": BuriedEvent,
    "destroyed": DestroyedEvent,
    "explosion": ExplosionEvent,
    "blast": BlastEvent,
    "tile_broken": TileBrokenEvent,
}


def destruction_plugin(app: App) -> None:
    """Registers `destructible` and provides `Destruction`. It needs `physics_plugin` first."""
    app.add_plugin(particles_plugin)
    destruction = Destruction(app)
    destructibles = destruction._destructibles
    joints = destructibles.joints

    def retrack(entity: int, joint: Joint, name: str) -> None:
        if name in PLACEMENT:
            joints.track(entity, joint)

    app.provide(destruction)
    app.register_component(
        "destructible", Destructible, implies=(Body,), needs=(Piece,), announced=True
    )
    app.register_component("piece", Piece, implies=(Body,), needs=(Collider,), announced=True)
    stores: dict[str, tuple[Store, object]] = {
        "destructibles": (destructibles, destructibles.families),
        "destruction": (destruction, destruction._state),
        "stress": (destructibles.structures, destructibles.structures.state),
    }
    for name, (store, own) in stores.items():
        app.register_store(name, store, local=True, repositories={f"shardkit_{name}": own})
    name, loose = (
        "shardkit_loose_stress",
        destructibles.loose.pieces,
    )  # no game's store has such a name
    app.register_store(name, loose, local=True, repositories={name: loose.state})
    for name, event in _EVENTS.items():
        app.register_event(name, event)
    app.provide(MirroredFamilies(app, destructibles, destruction._breaker.watchers))
    app.on_file_saved(destructibles.assets.refresh)
    app.on(ReloadEvent, destructibles.follow_reload, order=Order.DESTRUCTION_CATCHES_UP)
    app.on(RestoreEvent, destructibles.follow_restore, order=Order.DESTRUCTION_CATCHES_UP)
    app.watch(Destructible, check=destructibles.count_chunks, order=Order.CHUNK_COUNT)
    app.watch(
        Shape,
        check=destructibles.check_shape,
        check_edit=destructibles.check_shape_edit,
        order=Order.BREAKABLE_SHAPE,
    )
    app.watch(Piece, check=destructibles.check_piece, order=Order.PIECE_CHECK)
    app.watch(
        Destructible,
        check=destructibles.check,
        added=destructibles.add,
        check_edit=destructibles.check_edit,
        edited=destructibles.edit,
        removed=destructibles.remove,
        built_from=destructibles.built_from,
        order=Order.DESTRUCTIBLE,
    )
    app.watch(
        Piece, added=destructibles.add_piece, removed=destructibles.remove_piece, order=Order.PIECE
    )
    app.watch(Piece, added_together=destructibles.tell_physics, order=Order.PIECE_BODY)
    app.watch(Piece, added_together=destructibles.loose.pieces.watch_new, order=Order.PIECE_BODY)
    app.watch(
        Joint,
        added=joints.track,
        edited=retrack,
        removed=joints.untrack,
        order=Order.JOINT_ON_CHUNK,
    )
    app.watch(
        Destructible, added=lambda entity, _: destruction.settle_in(entity), order=Order.SETTLING
    )
    app.provide(Burster(app, destructibles))
    app.provide(maps := destruction._maps)
    app.register_component("tile_grid", TileGrid, implies=(Transform,), announced=True)
    app.register_component("tile", Tile)
    app.watch(
        TileGrid,
        check=maps.check,
        loaded=maps.check,
        added=maps.add,
        edited=maps.add,
        despawned=maps.despawn,
        removed=maps.remove,
        order=Order.TILE_GRID,
    )
    app.watch(Tile, despawned=maps.report, order=Order.TILE)
    crumbler = destruction._crumbler
    app.watch(Destructible, added=crumbler.watch, edited=crumbler.watch, removed=crumbler.forget)
    app.watch(Joint, added=destructibles.fit_to_joint, order=Order.JOINT_LOAD)
    app.add_system(destructibles.follow_scale, Phase.INPUT, name="scale")
    app.add_system(destructibles.drag.run, Phase.PHYSICS, order=Order.JUST_BEFORE, name="drag")
    app.add_system(destruction.deal_damage, Phase.DAMAGE, name="damage")
    app.add_system(destruction.fracture, Phase.FRACTURE, name="fracture")
    app.add_system(destruction.make_pieces, Phase.BODIES, name="pieces")
