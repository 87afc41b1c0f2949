"""Which destructibles there are: their making, their end, and their place in snapshots."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np

from ....ecs import App, Draft, ReloadEvent, RestoreEvent
from ....ecs.state import SavedWorld
from ....psr import Plain, SceneError, record_of
from ....psr.files import tidy
from ...fracture import WORLD, Family, load_family
from ...fracture.engine_families import EngineRegistry, queue_saved, save_queued
from ...fracture.family_data import LivingChunks
from ...images import Images, Sprite
from ...materials import Material
from ...physics import (
    HEAVIEST,
    LIGHTEST,
    Body,
    BodyType,
    Collider,
    Joint,
    Physics,
    PieceTraits,
    Shape,
    collider_of_outline,
    outline_of,
)
from ..damage import LooseStress, StructureStress
from ..debris import Dust, RubbleCleanup, RubbleDrag
from ..model import (
    STRUCTURAL_FIELDS,
    Breakable,
    Destructible,
    Families,
    Moments,
    Piece,
    chunk_moments,
)
from .assets import Assets
from .joint_tracking import JointTracker
from .validation import validate_destructibles

MAX_CHUNKS = 2_000_000
"""In one scene or one spawn."""


class DestructibleIndex:
    def __init__(self, app: App) -> None:
        self.families = Families()
        self.breakables = self.families.breakables
        self.joints = JointTracker(app, self.breakables)
        self.dust = Dust(app)
        self.structures = StructureStress(app, self.breakables, self.dust)
        self.loose = LooseStress(app, self.breakables)
        self.cleanup = RubbleCleanup(app)
        self.drag = RubbleDrag(app, self.breakables)
        self._app = app
        self.assets = Assets(app.service(Images))
        self.registry = self._new_registry()
        self._pixel = 0.0
        self.incoming: tuple[Breakable, list[Any]] | None = None
        """For the next destructible, which comes with its pieces and has yet to get its id."""
        self._refits: dict[int, Collider] = {}
        """From `check` until `add`, for a body that is there already with another outline."""

    def _new_registry(self) -> EngineRegistry:
        """No recorded call stands for damage that a host queues on a family."""
        return EngineRegistry(self._app.poses.journal.cut)

    @staticmethod
    def count_chunks(draft: Draft, own: Destructible) -> None:
        """For all of a scene's, before any is built."""
        if own.asset is None:
            draft.tally("chunks", own.chunks_in_all(), MAX_CHUNKS)

    def check(self, draft: Draft, own: Destructible) -> None:
        body, shape = draft.get(Body) or Body(), draft.get(Shape)
        if draft.get(Piece) is not None:
            raise SceneError("this entity is a piece of a destructible already")
        self._refits.pop(draft.entity, None)  # of a plan that was refused
        has_body = self._app.try_component(draft.entity, Body) is body
        y_up = self._app.service(Physics).is_y_up(draft.settings)
        own.built, outline = self.assets.build(draft, own, y_up)
        if own.asset is not None:
            draft.tally("chunks", len(own.built.chunks), MAX_CHUNKS)
        if (own.built.bonds.b == WORLD).any():
            self._app.service(Physics).joints.check_may_be_fixed(draft.entity, body)
        own.stress |= own.holds is not None
        own.material = own.material or body.material or "wood"
        names = [name or own.material for name in own.built.materials]
        densities = np.array(
            [self._app.service(Physics).material(name, draft).density for name in names]
        )
        chunks = own.built.chunks
        whole = Moments(*chunk_moments(chunks, densities, chunks.support).sum(axis=0).tolist())
        if shape is not None and shape.circle and not shape.holes and own.asset is None:
            collider = Collider(radius=shape.circle)  # it rolls until it breaks
        else:
            collider = collider_of_outline(outline)
        collider.area, collider.center, collider.gyration = whole.area, whole.center, whole.gyration
        if body.adopted and body.mass:
            own.heft = body.mass / whole.weight
        draft.add(Piece(draft.entity, weight=whole.weight))
        if (present := draft.get(Collider)) is None:
            draft.add(collider)
        elif has_body:
            self._refits[draft.entity] = collider
        else:
            vars(present).update(vars(collider))
        if not has_body:
            body.material = body.material or own.material
            body.mass = body.mass or min(max(whole.weight, LIGHTEST), HEAVIEST)

    def add(self, entity: int, own: Destructible) -> None:
        if self._app.restoring:
            self.breakables[entity].settings = own
            return
        if self.incoming is not None:
            (breakable, pieces), self.incoming = self.incoming, None
            self.breakables[entity] = breakable
            for each in (breakable, *pieces):
                each.source = entity
            return
        if before := self.breakables.get(entity):  # a reset
            for above in set(self._app.search(entity, where="up")) & {*before.entities.values()}:
                self._app.remove_component(above, Piece)  # which must not take its child along
            self._app.despawn_all(list(before.entities.values()))
        if own.built is None:
            raise SceneError("a destructible is added with spawn or add_component")
        self.breakables[entity] = self.breakable(
            entity, Family(own.built, registry=self.registry), own
        )
        if (collider := self._refits.pop(entity, None)) is not None:
            vars(self._app.component(entity, Collider)).update(vars(collider))
            self._app.service(Physics).core.use_collider(entity)
        if (own.built.bonds.b == WORLD).any():
            self._app.component(entity, Body).type = BodyType.STATIC

    def breakable(self, source: int, family: Family, own: Destructible) -> Breakable:
        pixel = 1 / self._app.service(Physics).pixels_per_unit
        return Breakable(source, family, own, self._materials(family, own), pixel)

    def follow_scale(self, app: App, _: float) -> None:
        """Tells every destructible if the game has changed `pixels_per_unit`."""
        pixel = 1 / app.service(Physics).pixels_per_unit
        if pixel != self._pixel:
            self._pixel = pixel
            for breakable in self.breakables.values():
                breakable.pixel = pixel

    def take_in(self, breakable: Breakable) -> None:
        """For one that has been given another family."""
        breakable.use(self._materials(breakable.family, breakable.settings))
        breakable.measure_chunks()

    def _materials(self, family: Family, own: Destructible) -> list[Material]:
        names = [name or own.material or "" for name in family.structure.materials]
        return [self._app.service(Physics).material(name) for name in names]

    def built_from(self, entity: int, own: Destructible) -> object:
        app, images = self._app, self._app.service(Images)
        y_up, body = app.service(Physics).is_y_up(app.settings), app.component(entity, Body)
        densities = [m.density for m in self._materials(self.breakables[entity].family, own)]
        weight = densities, body.material, "mass" in body.filled_in
        if own.asset is not None:
            return weight, self.assets.saves.get(tidy(app.root / own.asset), 0)
        shape, sprite = app.try_component(entity, Shape), app.try_component(entity, Sprite)
        outline = outline_of(shape, sprite, images, app.root, y_up)
        labels = own.labels and images.pixels(own.labels, app.root)
        key = own.material_map and images.pixels(own.material_map.image, app.root)
        return weight, outline, labels, key, app.settings.seed, y_up

    def follow_reload(self, event: ReloadEvent) -> None:
        """Rubble goes with its source, and takes on its looks."""
        app = self._app
        for gone in filter(None, map(self.breakables.get, event.removed)):
            app.despawn_all(list(gone.entities.values()))
        for source in {entity for entity, owner, _ in event.edited if owner == "sprite"}:
            sprite, broken = app.try_component(source, Sprite), self.breakables.get(source or 0)
            for piece in set(broken.entities.values()) - {source} if broken and sprite else ():
                if app.has(piece, Sprite):
                    app.remove_component(piece, Sprite)
                app.add_component(piece, copy.copy(sprite))
        if any(section == "materials" for section, _ in event.definitions):
            for source, breakable in self.breakables.items():
                breakable.use(self._materials(breakable.family, breakable.settings))
                self.structures.hurt(source, graph_changed=False)
                self._watch_loose(breakable)

    def follow_restore(self, _: RestoreEvent) -> None:
        for source, own in self.breakables.items():
            self._app.service(Physics).core.pass_on_extras(
                source, own.entities.values(), again=True
            )

    def _watch_loose(self, breakable: Breakable) -> None:
        for entity in breakable.entities.values():
            self.loose.watch(entity)

    def fit_strength(self, source: int) -> None:
        self.structures.fit_strength(source)
        self.loose.fit_strength(source)
        self.loose.pieces.review(source)

    def fit_to_joint(self, _: int, joint: Joint) -> None:
        """`holds` depends on where an unharmed loose thing is held."""
        for end in () if self._app.restoring else (joint.a, joint.b):
            breakable = self.breakables.get(end or 0)
            if breakable and breakable.settings.integrity == 1:
                self.loose.fit_strength(breakable.source)
                self.loose.pieces.review(breakable.source)

    @staticmethod
    def check_edit(_: int, __: Destructible, name: str) -> None:
        if name in STRUCTURAL_FIELDS:
            raise SceneError("shapes the chunks, and cannot change once they are made")

    def edit(self, entity: int, own: Destructible, name: str) -> None:
        if name == "break_speed":
            pieces = self.breakables[entity].entities.values()
            self.tell_physics([(each, self._app.component(each, Piece)) for each in pieces])
        if name == "rubble":
            self.drag.watch(self.breakables[entity])
        if self._app.restoring:
            return
        if name == "islands" and own.islands != "stay":
            self._drop_islands(self.breakables[entity])
        if name == "holds":
            own.stress |= own.holds is not None
            self.fit_strength(entity)
        if name in ("stress", "holds", "strength"):
            self.structures.watch(entity)
        if name in ("stress", "holds", "strength", "rubble"):
            self._watch_loose(self.breakables[entity])

    def _drop_islands(self, breakable: Breakable) -> None:
        is_anchored = (breakable.family.asset.bonds.b == WORLD).any()
        for actor, entity in breakable.entities.items():
            body = self._app.component(entity, Body)
            is_island = is_anchored or entity != breakable.source
            if is_island and body.type == "static" and not breakable.family.actor(actor).anchored:
                body.type = BodyType.DYNAMIC

    def tell_physics(self, pieces: list[tuple[int, Piece]]) -> None:
        traits = {}
        for source, is_rubble in {(own.source, e != own.source) for e, own in pieces}:
            own = self.breakables[source].settings
            is_remnant = own.destroyed and not is_rubble
            traits[source, is_rubble] = PieceTraits(is_rubble, own.break_speed, is_remnant)
        notes = ((entity, traits[own.source, entity != own.source]) for entity, own in pieces)
        self._app.service(Physics).core.note_pieces(notes)

    @staticmethod
    def check_piece(_: Draft, __: Piece) -> None:
        """It runs before a destructible adds its own."""
        raise SceneError("a piece is made by breaking a `destructible`, and cannot be added")

    def check_shape(self, draft: Draft, shape: Shape) -> None:
        if draft.get(Piece) is not None:
            self.check_shape_edit(draft.entity, shape, "")

    def check_shape_edit(self, entity: int, _: Shape, __: str) -> None:
        if self._app.has(entity, Piece):
            raise SceneError("the shape of a destructible cannot change")

    def remove(self, entity: int, _: Destructible) -> None:
        if self._app.has(entity, Piece):
            self._app.remove_component(entity, Piece)

    def add_piece(self, entity: int, piece: Piece) -> None:
        (breakable := self.breakables[piece.source]).entities[piece.actor] = entity
        self.cleanup.add(entity, piece)
        if breakable.settings.rubble.drag:
            self.drag.watch(breakable)

    def remove_piece(self, entity: int, piece: Piece) -> None:
        self.cleanup.remove(entity, piece)
        self.structures.forget(entity)
        self.loose.forget(entity)
        self._app.service(Physics).core.note_pieces([(entity, None)])
        breakable = self.breakables.get(piece.source)
        if breakable is None or breakable.entities.get(piece.actor) != entity:
            return
        del breakable.entities[piece.actor]
        breakable.marks.forget(entity)
        if entity == piece.source:
            breakable.names = self._app.name(entity), tuple(sorted(self._app.tags(entity)))
        self.joints.track_all_on(entity)  # by their other ends alone
        if not breakable.entities:
            del self.breakables[piece.source]
            self.structures.forget(piece.source)
            breakable.family.release()
        elif (actor := breakable.family.try_actor(piece.actor)) is not None:
            actor.release()

    def save(self) -> Plain:
        breakables = [each for _, each in sorted(self.breakables.items())]
        living = {each.source: LivingChunks(each.family) for each in breakables}
        assets = {each.family.asset.id: each.family.asset for each in breakables}
        return {
            "assets": {key: own.to_data() for key, own in assets.items()},
            "breakables": [_saved(each, living[each.source]) for each in breakables],
            "joints": self.joints.save(living),
        }

    def validate_saved(self, data: Plain, saved: SavedWorld) -> None:
        validate_destructibles(data, saved, self.assets)

    def prepare(self, data: Plain) -> Callable[[], None]:
        registry = self._new_registry()
        assets = {key: self.assets.restored(key, own) for key, own in data["assets"].items()}
        rows = data["breakables"]
        families = [load_family(assets[own["asset"]], own["family"], registry) for own in rows]
        settings = [record_of(Destructible).decode(own["settings"]) for own in rows]
        for family, own in zip(families, rows, strict=True):
            self._app.poses.journal.within(False, queue_saved, family, own.get("queued", ()))

        def commit() -> None:
            self.registry = registry
            for saved, family, own in zip(rows, families, settings, strict=True):
                made = self.breakable(saved["source"], family, own)
                self.breakables[made.source] = made
                made.load(saved)
            self.joints.restored_chunks = dict(data["joints"])

        return commit

    def clear(self) -> None:
        self.breakables.clear()
        for part in (self.joints, self.cleanup, self.dust, self.loose):
            part.clear()
        self.registry = self._new_registry()


def _saved(breakable: Breakable, living: LivingChunks) -> Plain:
    queued = save_queued(breakable.family, living)
    return breakable.save(living.save()) | ({"queued": queued} if queued else {})
