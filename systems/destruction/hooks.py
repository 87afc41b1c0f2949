"""What is done when a destructible or a piece is checked, added, edited, reloaded or removed."""

import copy
import functools

import numpy as np

from ...ecs import App, Draft, ReloadEvent, RestoreEvent
from ...psr import SceneError, record_of
from ...psr.files import tidy
from ..fracture import WORLD, Asset, Family
from ..fracture.engine_families import may_have_islands
from ..geometry import Geometry
from ..images import Images, Sprite
from ..physics import (
    PLACEMENT,
    Body,
    BodyType,
    Collider,
    Joint,
    Physics,
    Shape,
    collider_of_outline,
    outline_of,
)
from .damage import AnchoredStress, LooseStress
from .families import Assets, JointTracker
from .families.assets import Looks
from .model import (
    STRUCTURAL_FIELDS,
    Breakable,
    Carve,
    Destructible,
    Destructibles,
    Explosion,
    Hit,
    Piece,
    Shatter,
    Slice,
    TileGrid,
    Whole,
)
from .pieces import Breaker, Moments, Outcome
from .pieces.builder import allowed_mass
from .rubble import RubbleCleanup, RubbleDrag

MAX_CHUNKS = 2_000_000
"""One scene or one spawn may have this many."""

_MOST_PREPARED = 300
"""A structure with more chunks than this has none prepared, since few of them will come off."""


def _has_anchors(asset: Asset) -> bool:
    return bool((asset.bonds.b == WORLD).any())


def prepare_for_damage(_: int, settings: Destructible, *__: object) -> None:
    """Does now what would otherwise hold up the frame in which something first breaks."""
    _read_fields_of_orders()
    if settings.stress or settings.rubble.stress or settings.holds is not None:
        import scipy.sparse.linalg  # noqa: F401


def prepare_concave_chunks(app: App, entity: int, settings: Destructible) -> None:
    """Cuts a level's concave chunks into convex parts as it loads, and not as it collapses."""
    if app.tick == 0 and app.simulates and settings.built and settings.stress:
        structure = app.service(Destructibles).of(entity).family.structure
        count = len(settings.built.chunks)
        for chunk in range(count) if count <= _MOST_PREPARED else ():
            structure.convex_parts(chunk)


def prepare_tiles_for_damage(entity: int, grid: TileGrid) -> None:
    """Does the same for each kind of tile, since none is a destructible until it is struck."""
    for kind in grid.kinds:
        if kind.destructible is not None:
            prepare_for_damage(entity, kind.destructible)


@functools.cache
def _read_fields_of_orders() -> object:
    """A record works out its fields from their annotations when they are first asked for."""
    return [record_of(order).fields for order in (Explosion, Hit, Slice, Carve, Shatter)]


class DestructibleHooks:
    """Keeps the index, the physics and the stress solvers in step with `Destructible`."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._physics = app.service(Physics)
        self._destructibles = app.service(Destructibles)
        self._breakables = self._destructibles.breakables
        self._assets = app.service(Assets)
        self._joints = app.service(JointTracker)
        self._anchored_stress = app.service(AnchoredStress)
        self._loose_stress = app.service(LooseStress)
        self._refits: dict[int, Collider] = {}
        """From `check` until `add`, a body that is there already has its new collider here."""

    @staticmethod
    def count_chunks(draft: Draft, destructible: Destructible) -> None:
        """Refuses a scene that has too many chunks in all, before any of them is made."""
        if destructible.asset is None:
            draft.tally("chunks", destructible.chunks_in_all(), MAX_CHUNKS)

    def check(self, draft: Draft, destructible: Destructible) -> None:
        """Builds the asset, and gives the draft the piece and the collider that it comes to."""
        if draft.get(Piece) is not None:
            raise SceneError("this entity is a piece of a destructible already")
        self._refits.pop(draft.entity, None)  # A plan that was refused may have left one.
        body = draft.get(Body) or Body()
        y_up = self._physics.is_y_up(draft.settings)
        looks = Looks(draft.get(Shape), draft.get(Sprite), draft.root, draft.settings, y_up)
        asset, outline = self._assets.build(destructible, looks)
        destructible.built = asset
        if destructible.asset is not None:
            draft.tally("chunks", len(asset.chunks), MAX_CHUNKS)
        if _has_anchors(asset):
            self._physics.joints.check_may_be_fixed(draft.entity, body)
        elif destructible.anchor_to == "world":
            raise SceneError.at(
                None, "says what an `anchor` holds to, and it has none", "anchor_to"
            )
        destructible.stress |= destructible.holds is not None
        material = destructible.material = destructible.material or body.material or "wood"
        materials = [self._physics.material(name or material, draft) for name in asset.materials]
        densities = np.array([defined.density for defined in materials])
        whole = Moments.of_chunks(asset.chunks, densities, asset.chunks.support)
        collider = _collider_of(destructible, looks.shape, outline, whole)
        if body.adopted and body.mass:
            destructible.heft = body.mass / whole.weight
        draft.add(Piece(draft.entity, weight=whole.weight))
        is_body_there = self._app.try_component(draft.entity, Body) is body
        present = draft.get(Collider)
        if present is None:
            draft.add(collider)
        elif is_body_there:
            self._refits[draft.entity] = collider
        else:
            vars(present).update(vars(collider))
        if not is_body_there:
            body.material = body.material or material
            body.mass = body.mass or allowed_mass(whole.weight)

    def add(self, entity: int, destructible: Destructible) -> None:
        """Gives a new destructible its family."""
        app = self._app
        earlier = self._breakables.get(entity)
        is_prebuilt = earlier is not None and not earlier.entities
        if app.restoring or is_prebuilt:  # as a burst is. Its family is in the index already.
            self._breakables[entity].settings = destructible
            return
        if earlier is not None:
            self._remove_earlier_pieces(earlier)
        if destructible.built is None:
            raise SceneError("a destructible is added with spawn or add_component")
        family = Family(destructible.built, registry=self._destructibles.registry)
        self._breakables[entity] = self._destructibles.new_breakable(entity, family, destructible)
        if entity in self._refits:
            vars(app.component(entity, Collider)).update(vars(self._refits.pop(entity)))
            self._physics.core.use_collider(entity)
        if _has_anchors(destructible.built):
            app.component(entity, Body).type = BodyType.STATIC

    def _remove_earlier_pieces(self, earlier: Breakable) -> None:
        """Takes away the rubble of an original that is being reset."""
        ancestors = set(self._app.search(earlier.source, where="up"))
        for ancestor in ancestors & set(earlier.entities.values()):
            self._app.remove_component(ancestor, Piece)  # It must not take the original along.
        self._app.despawn_all(list(earlier.entities.values()))

    def settle_in(self, entity: int, _: Destructible) -> None:
        """Finishes a new destructible once it has its body and its joints."""
        breakable = self._destructibles.of(entity)
        if self._app.restoring or breakable.settings.destroyed:
            return
        self._joints.track_all_on(entity)
        if breakable.family.asset.joints:  # Its jointed regions are bodies from the start.
            self._fall_apart(breakable)
        bonding = breakable.bonding([self._app.component(entity, Piece).actor])
        breakable.whole = Whole(self._physics.collider(entity).area, bonding)
        is_fixed = self._app.component(entity, Body).type is BodyType.STATIC
        if is_fixed and breakable.settings.islands == "stay" and may_have_islands(breakable.family):
            self._fall_apart(breakable)  # Now, or the first crater would have to part them.
        self._fit_strength(entity)
        self._anchored_stress.watch(entity)

    def _fall_apart(self, breakable: Breakable) -> None:
        """Makes an entity of each part that no bond joins to the rest, with no event."""
        breakable.family.separate()
        outcome = Outcome()
        self._app.service(Breaker).break_now(breakable, outcome)
        self._app.service(Breaker).move_joints(outcome, quietly=True)

    def _fit_strength(self, source: int) -> None:
        self._anchored_stress.fit_strength(source)
        self._loose_stress.fit_strength(source)

    @staticmethod
    def check_edit(_: int, __: Destructible, name: str) -> None:
        """Refuses a change to a field that the chunks were made from."""
        if name in STRUCTURAL_FIELDS:
            raise SceneError("shapes the chunks, and cannot change once they are made")

    def edit(self, entity: int, destructible: Destructible, name: str) -> None:
        """Passes the change of one field on to whatever depends on it."""
        app = self._app
        breakable = self._breakables.get(entity)
        if breakable is None:
            return
        if name == "break_speed":
            pieces = [(piece, app.component(piece, Piece)) for piece in breakable.entities.values()]
            self._destructibles.tell_physics(pieces)
        if name == "rubble":
            app.service(RubbleDrag).watch(breakable)
        if app.restoring:
            return
        if name == "islands" and destructible.islands != "stay":
            self._drop_islands(breakable)
        if name == "holds":
            destructible.stress |= destructible.holds is not None
            self._fit_strength(entity)
        if name in ("stress", "holds", "strength"):
            self._anchored_stress.watch(entity)
        if name in ("stress", "holds", "strength", "rubble"):
            self._watch_loose_pieces(breakable)

    def _watch_loose_pieces(self, breakable: Breakable) -> None:
        for entity in breakable.entities.values():
            self._loose_stress.watch(entity)

    def _drop_islands(self, breakable: Breakable) -> None:
        had_anchors = _has_anchors(breakable.family.asset)
        for actor, entity in breakable.entities.items():
            body = self._app.component(entity, Body)
            is_island = had_anchors or entity != breakable.source
            if is_island and body.type == "static" and not breakable.family.actor(actor).anchored:
                body.type = BodyType.DYNAMIC

    def remove(self, entity: int, _: Destructible) -> None:
        """Takes the piece away with the destructible."""
        if self._app.has(entity, Piece):
            self._app.remove_component(entity, Piece)

    def built_from(self, entity: int, destructible: Destructible) -> object:
        """Returns all that the asset and the mass came from. A reload resets it if that changes."""
        app = self._app
        body = app.component(entity, Body)
        materials = self._destructibles.materials_of(self._breakables[entity].family, destructible)
        densities = [material.density for material in materials]
        weight = densities, body.material, "mass" in body.filled_in
        if destructible.asset is not None:
            return weight, self._assets.saves.get(tidy(app.root / destructible.asset), 0)
        images = app.service(Images)
        y_up = self._physics.is_y_up(app.settings)
        shape = app.try_component(entity, Shape)
        outline = outline_of(shape, app.try_component(entity, Sprite), images, app.root, y_up)
        material_map = destructible.material_map
        labels = images.pixels(destructible.labels, app.root) if destructible.labels else None
        colors = images.pixels(material_map.image, app.root) if material_map else None
        return weight, outline, labels, colors, app.settings.seed, y_up

    def follow_reload(self, event: ReloadEvent) -> None:
        """Removes the rubble of deleted originals, and passes on edited sprites and materials."""
        for source in event.removed:
            if source in self._breakables:
                self._app.despawn_all(list(self._breakables[source].entities.values()))
        for entity in {entity for entity, owner, _ in event.edited if owner == "sprite"}:
            if entity is not None and entity in self._breakables:
                self._copy_sprite_to_pieces(self._breakables[entity])
        if any(section == "materials" for section, _ in event.definitions):
            for source, breakable in self._breakables.items():
                materials = self._destructibles.materials_of(breakable.family, breakable.settings)
                breakable.use_materials(materials)
                self._anchored_stress.note_damage(source, graph_changed=False)
                self._watch_loose_pieces(breakable)

    def _copy_sprite_to_pieces(self, breakable: Breakable) -> None:
        app = self._app
        sprite = app.try_component(breakable.source, Sprite)
        if sprite is None:
            return
        for entity in set(breakable.entities.values()) - {breakable.source}:
            if app.has(entity, Sprite):
                app.remove_component(entity, Sprite)
            app.add_component(entity, copy.copy(sprite))

    def follow_restore(self, _: RestoreEvent) -> None:
        """Gives restored pieces what a host had put on their original's pymunk objects."""
        for source, breakable in self._breakables.items():
            self._physics.core.pass_on_extras(source, breakable.entities.values(), again=True)

    def edit_joint(self, entity: int, joint: Joint, name: str) -> None:
        """Ties a joint that has been moved to the chunks that it is on now."""
        if name in PLACEMENT:
            self._joints.track(entity, joint)

    def fit_to_joint(self, _: int, joint: Joint) -> None:
        """Fits `holds` again, which for an unharmed loose thing depends on where it is held."""
        if self._app.restoring:
            return
        for holder in (joint.a, joint.b):
            breakable = self._breakables.get(holder or 0)
            if breakable and breakable.settings.integrity == 1:
                self._loose_stress.fit_strength(breakable.source)


def _collider_of(
    destructible: Destructible, shape: Shape | None, outline: Geometry, whole: Moments
) -> Collider:
    if shape is not None and shape.circle and not shape.holes and destructible.asset is None:
        collider = Collider(radius=shape.circle)  # It rolls until it breaks.
    else:
        collider = collider_of_outline(outline)
    collider.area = whole.area
    collider.center = whole.center
    collider.gyration = whole.gyration
    return collider


class PieceHooks:
    """Keeps each `Breakable`'s list of entities, and all that watches pieces, up to date."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._physics = app.service(Physics)
        self._breakables = app.service(Destructibles).breakables
        self._cleanup = app.service(RubbleCleanup)
        self._anchored_stress = app.service(AnchoredStress)
        self._loose_stress = app.service(LooseStress)
        self._joints = app.service(JointTracker)

    @staticmethod
    def refuse(_: Draft, __: Piece) -> None:
        """Refuses a piece that a game gives. A destructible adds its own after this has run."""
        raise SceneError("a piece is made by breaking a `destructible`, and cannot be added")

    def check_shape(self, draft: Draft, shape: Shape) -> None:
        """Refuses a shape that is added to a piece."""
        if draft.get(Piece) is not None:
            self.check_shape_edit(draft.entity, shape, "")

    def check_shape_edit(self, entity: int, _: Shape, __: str) -> None:
        """Refuses any change to the shape of a piece."""
        if self._app.has(entity, Piece):
            raise SceneError("the shape of a destructible cannot change")

    def add(self, entity: int, piece: Piece) -> None:
        """Enters a piece in its original's list."""
        breakable = self._breakables[piece.source]
        breakable.entities[piece.actor] = entity
        self._cleanup.add(entity, piece)
        if breakable.settings.rubble.drag:
            self._app.service(RubbleDrag).watch(breakable)

    def remove(self, entity: int, piece: Piece) -> None:
        """Forgets a piece and releases its actor. With the last one, its whole family goes."""
        self._cleanup.remove(entity)
        self._anchored_stress.forget(entity)
        self._loose_stress.forget(entity)
        self._physics.core.note_pieces([(entity, None)])
        breakable = self._breakables.get(piece.source)
        if breakable is None or breakable.entities.get(piece.actor) != entity:
            return
        del breakable.entities[piece.actor]
        breakable.marks.forget(entity)
        if entity == piece.source:
            breakable.names = self._app.name(entity), tuple(sorted(self._app.tags(entity)))
        self._joints.track_all_on(entity)  # They are tracked by their other ends alone now.
        if not breakable.entities:
            del self._breakables[piece.source]
            self._anchored_stress.forget(piece.source)
            breakable.family.release()
        elif (actor := breakable.family.try_actor(piece.actor)) is not None:
            actor.release()
