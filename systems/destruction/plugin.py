"""Builds the parts of destruction, and registers its components, stores, hooks and systems."""

import functools

import numpy.ma  # noqa: F401  (or `np.unique` imports it in the frame of the first hit)

from ...ecs import App, Order, Phase, ReloadEvent, RestoreEvent, Transform
from ..images import Images
from ..physics import Body, Collider, Joint, Shape
from ..shards import shards_plugin
from .damage import AnchoredStress, Damager, LooseStress
from .dust import Dust
from .families import Assets, DestructibleStore, JointTracker, MirroredFamilies
from .flow import HitFlow
from .hooks import (
    DestructibleHooks,
    PieceHooks,
    prepare_concave_chunks,
    prepare_for_damage,
    prepare_tiles_for_damage,
)
from .model import (
    BlastEvent,
    BuriedEvent,
    CutEvent,
    DamageQueue,
    DamageWatchers,
    DestroyedEvent,
    Destructible,
    Destructibles,
    ExplosionEvent,
    FillEvent,
    Footings,
    Piece,
    SplitEvent,
    Tile,
    TileBrokenEvent,
    TileGrid,
    UnmountedEvent,
)
from .pieces import (
    Breaker,
    Burster,
    Fuser,
    Integrity,
    PictureBurster,
    ShardMaker,
    finish_unmounting,
)
from .rubble import RubbleCleanup, RubbleDrag
from .service import Destruction
from .support import Carriers, Supports, TileSupports
from .terrain import Crumbler, Filler
from .tile_maps import TileMaps

_EVENTS = {
    "split": SplitEvent,
    "cut": CutEvent,
    "fill": FillEvent,
    "buried": BuriedEvent,
    "destroyed": DestroyedEvent,
    "explosion": ExplosionEvent,
    "blast": BlastEvent,
    "tile_broken": TileBrokenEvent,
    "unmounted": UnmountedEvent,
}
_SERVICES = (
    *(Destructibles, JointTracker, Dust, RubbleCleanup, RubbleDrag),
    *(Damager, AnchoredStress, LooseStress),
    *(ShardMaker, Integrity, Breaker, Burster, PictureBurster),
    *(Fuser, Filler, Crumbler, TileMaps),
    *(Carriers, Supports, TileSupports),
    *(MirroredFamilies, Destruction),
)
"""Each of these is made from the app, and asks it for those that come before."""


def destruction_plugin(app: App) -> None:
    """Registers `destructible` and provides `Destruction`. It needs `physics_plugin` first."""
    app.add_plugin(shards_plugin)
    app.register_component(
        "destructible", Destructible, implies=(Body,), needs=(Piece,), announced=True
    )
    app.register_component("piece", Piece, implies=(Body,), needs=(Collider,), announced=True)
    app.register_component("tile_grid", TileGrid, implies=(Transform,), announced=True)
    app.register_component("tile", Tile)
    for name, event in _EVENTS.items():
        app.register_event(name, event)
    app.provide(DamageQueue())
    app.provide(DamageWatchers())
    app.provide(Footings())
    app.provide(Assets(app.service(Images)))
    for service in _SERVICES:
        app.provide(service(app))
    app.on_file_saved(app.service(Assets).refresh)
    _register_stores(app)
    _watch_destructibles(app)
    _watch_pieces(app)
    _watch_tiles(app)
    _watch_supports(app)
    flow = HitFlow(app)
    app.add_system(app.service(Destructibles).follow_scale, Phase.INPUT, name="scale", needs=Piece)
    app.add_system(
        app.service(RubbleDrag).run,
        Phase.PHYSICS,
        order=Order.JUST_BEFORE,
        name="drag",
        needs=Piece,
    )
    app.add_system(flow.deal_damage, Phase.DAMAGE, name="damage")
    app.add_system(flow.fracture, Phase.FRACTURE, name="fracture", needs=Piece)
    app.add_system(flow.make_pieces, Phase.BODIES, name="pieces")


def _register_stores(app: App) -> None:
    families = {"shardkit_destructibles": app.service(Destructibles).repository}
    app.register_store("destructibles", DestructibleStore(app), local=True, repositories=families)
    queue = app.service(DamageQueue)
    app.register_store(
        "destruction", queue, local=True, repositories={"shardkit_destruction": queue}
    )
    stress = app.service(AnchoredStress)
    app.register_store("stress", stress, local=True, repositories={"shardkit_stress": stress.state})
    watchlist = app.service(LooseStress).watchlist
    name = "shardkit_loose_stress"
    app.register_store(name, watchlist, local=True, repositories={name: watchlist.state})


def _watch_supports(app: App) -> None:
    things = app.service(Supports)
    tiles = app.service(TileSupports)
    disturbed = app.service(Carriers).disturbed
    for name, store, repository in (
        ("shardkit_footings", things, app.service(Footings)),
        ("shardkit_collapsing_maps", tiles, tiles.state),
        ("shardkit_carriers", disturbed, disturbed),
    ):
        app.register_store(name, store, local=True, repositories={name: repository})
    app.watch(Piece, added_together=things.add_pieces, removed=things.forget, order=Order.FOOTING)
    app.watch(Destructible, edited=things.note_change)
    app.watch(
        TileGrid,
        check=tiles.check,
        added=tiles.add,
        check_edit=tiles.check_edit,
        edited=tiles.add,
        removed=tiles.forget,
        order=Order.FOOTING,
    )
    app.watch(Destructible, check=tiles.check, order=Order.FOOTING)
    app.watch(Tile, added=tiles.note_tile, removed=tiles.note_tile)

    def place_on_what_was_edited(_: ReloadEvent) -> None:
        """Ground that is moved in the file holds what it would if the file were loaded anew."""
        riders = app.service(Carriers).take_riders_of_moved()
        things.place_again(riders)
        tiles.place_again(riders)

    app.on(ReloadEvent, place_on_what_was_edited)
    app.on(UnmountedEvent, functools.partial(finish_unmounting, app), order=Order.LAST)


def _watch_destructibles(app: App) -> None:
    hooks = DestructibleHooks(app)
    joints = app.service(JointTracker)
    crumbler = app.service(Crumbler)
    app.on(ReloadEvent, hooks.follow_reload, order=Order.DESTRUCTION_CATCHES_UP)
    app.on(RestoreEvent, hooks.follow_restore, order=Order.DESTRUCTION_CATCHES_UP)
    app.watch(Destructible, check=hooks.count_chunks, order=Order.CHUNK_COUNT)
    app.watch(
        Destructible,
        check=hooks.check,
        added=hooks.add,
        check_edit=hooks.check_edit,
        edited=hooks.edit,
        removed=hooks.remove,
        built_from=hooks.built_from,
        order=Order.DESTRUCTIBLE,
    )
    app.watch(
        Joint,
        added=joints.track,
        edited=hooks.edit_joint,
        removed=joints.untrack,
        order=Order.JOINT_ON_CHUNK,
    )
    app.watch(Destructible, added=hooks.settle_in, order=Order.SETTLING)
    app.watch(Joint, added=hooks.fit_to_joint, order=Order.JOINT_LOAD)
    app.watch(Destructible, added=prepare_for_damage, edited=prepare_for_damage)
    app.watch(
        Destructible, added=functools.partial(prepare_concave_chunks, app), order=Order.SETTLING
    )
    app.watch(Destructible, added=crumbler.watch, edited=crumbler.watch, removed=crumbler.forget)


def _watch_pieces(app: App) -> None:
    hooks = PieceHooks(app)
    watchlist = app.service(LooseStress).watchlist
    app.watch(
        Shape,
        check=hooks.check_shape,
        check_edit=hooks.check_shape_edit,
        order=Order.BREAKABLE_SHAPE,
    )
    app.watch(Piece, check=hooks.refuse, order=Order.PIECE_CHECK)
    app.watch(Piece, added=hooks.add, removed=hooks.remove, order=Order.PIECE)
    app.watch(Piece, added_together=app.service(Destructibles).tell_physics, order=Order.PIECE_BODY)
    app.watch(Piece, added_together=watchlist.watch_new, order=Order.PIECE_BODY)


def _watch_tiles(app: App) -> None:
    maps = app.service(TileMaps)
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
    app.watch(TileGrid, added=prepare_tiles_for_damage)
    app.watch(Tile, despawned=maps.report, order=Order.TILE)
