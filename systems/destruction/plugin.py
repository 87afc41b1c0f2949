"""Registers `destructible`, and the phases from damage to pieces. It needs the physics."""

from ...ecs import App, Phase, ReloadEvent
from ..particles import particles_plugin
from ..physics import Body, Collider, Joint, Shape
from ..physics.joint import PLACEMENT
from .destructible import Destructible, Piece
from .events import BlastEvent, CutEvent, DestroyedEvent, ExplosionEvent, SplitEvent
from .mirrored import MirroredFamilies
from .service import Destruction

_EVENTS = {
    "split": SplitEvent,
    "cut": CutEvent,
    "destroyed": DestroyedEvent,
    "explosion": ExplosionEvent,
    "blast": BlastEvent,
}


def destruction_plugin(app: App) -> None:
    app.add_plugin(particles_plugin)
    destruction = Destruction(app)
    inventory = destruction._inventory
    joints = inventory.joints

    def retrack(entity: int, joint: Joint, name: str) -> None:
        if name in PLACEMENT:
            joints.track(entity, joint)

    app.provide(destruction)
    app.register_component(
        "destructible", Destructible, implies=(Body,), needs=(Piece,), announced=True
    )
    app.register_component("piece", Piece, implies=(Body,), needs=(Collider,), announced=True)
    app.register_store("destructibles", inventory, local=True)
    app.register_store("destruction", destruction, local=True)
    app.register_store("stress", inventory.straining, local=True)
    for name, event in _EVENTS.items():
        app.register_event(name, event)
    app.provide(MirroredFamilies(app, inventory, destruction._breaker.watchers))
    app.on_file_saved(inventory.assets.refresh)
    app.on(ReloadEvent, inventory.follow_reload, order=-100)
    app.watch(Destructible, check=inventory.count_chunks, order=-60)
    app.watch(Shape, check=inventory.check_shape, check_edit=inventory.check_shape_edit, order=-41)
    app.watch(Piece, check=inventory.check_piece, order=-31)
    app.watch(
        Destructible,
        check=inventory.check,
        added=inventory.add,
        check_edit=inventory.check_edit,
        edited=inventory.edit,
        removed=inventory.remove,
        built_from=inventory.built_from,
        order=-30,
    )
    app.watch(Piece, added=inventory.add_piece, removed=inventory.remove_piece, order=-29)
    app.watch(
        Joint,
        added=joints.track,
        edited=retrack,
        removed=lambda entity, _: joints.untrack(entity),
        order=-9,
    )
    app.watch(Destructible, added=lambda entity, _: destruction.settle_in(entity), order=-8)
    app.add_system(destruction.deal_damage, Phase.DAMAGE, name="damage")
    app.add_system(destruction.fracture, Phase.FRACTURE, name="fracture")
    app.add_system(destruction.make_pieces, Phase.BODIES, name="pieces")
