"""Turns one of the toolkit's splits into entities. No point moves, and nothing is lost.

One child, the *keeper*, goes on as the entity that split. The others are spawned, unless they are
small enough to be shards, or are *specks*, for which the dust of their bonds stands.
"""

import cmath
import dataclasses
import math
from collections.abc import Callable, Iterator
from typing import Any

import shapely

from ....ecs import App, Box, Transform
from ....psr import Vec2
from ... import fracture
from ...animation import Animation
from ...fracture import ActorGraph
from ...geometry import box_around_all
from ...images import Sprite
from ...physics import Body, BodyType, Collider, Joint, Physics
from ..families import colliders
from ..model import Breakable, Cause, Destructibles, Piece, placement_between
from .builder import PieceBuilder, allowed_mass, pass_on
from .crater import Crater
from .figures import MOST_PIECES, NewPiece, figures_of, new_pieces, surplus
from .islands import heir_of
from .mounts import Mounts
from .parenting import hand_over
from .part_sharing import PartChange, PartSharing
from .shard_maker import NewShard, ShardMaker, loose_body

_BODY_FIELDS = [field.name for field in dataclasses.fields(Body)]
CUTS = (Cause.SLICE, Cause.CARVE)
"""These causes divide or remove matter, and push nothing."""
_RUBBLE_CHUNKS = 12
"""A piece with no more area than this many chunks is rubble, which a blow knocks loose."""
_MOST_MEASURED = 8
"""Only this many of the pieces near a point are measured exactly."""
_OFFSET = 1e-7
"""A loose piece starts this many pixels from its place. pymunk can take two shapes that meet
exactly, at a corner, to be deep in each other, and would throw them apart."""
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
"""Its multiples give each piece's offset a direction that no other has."""
_new_tuple = tuple.__new__
"""It makes a `Vec2` several times more quickly than that class's constructor."""


class Splitter:
    """Applies one split: first `divide` or `grow`, then a spawn of what they return."""

    def __init__(self, app: App, breakable: Breakable, split: fracture.SplitEvent) -> None:
        self.entity = breakable.entities[split.parent.index]
        """This is the entity that splits."""
        self._app = app
        self._physics = app.service(Physics)
        self._breakable = breakable
        self._split = split
        self._structure = breakable.family.structure
        self._physics.core.take_over(self.entity)
        self._piece = app.component(self.entity, Piece)
        self._body = app.component(self.entity, Body)
        self._collider = app.component(self.entity, Collider)
        self._pymunk_body = self._physics.body(self.entity)
        self._least_area = self._least_area_of_a_body()
        self._pieces: list[NewPiece] = []
        self._mounts: Mounts | None = None
        self.shards: list[NewShard] = []
        """After `divide`, this has the children that get no entity but keep their picture."""
        self.is_vacated = False
        """After `divide`, this says that the entity has no keeper, and waits for `succeed`."""

    def _least_area_of_a_body(self) -> float:
        chunk_area = self._breakable.chunk_size**2
        smallest = self._breakable.settings.rubble.smallest
        if smallest is None:
            smallest = min(4 / self._physics.pixels_per_unit**2, 0.01 * chunk_area)
        return max(smallest, chunk_area * 1e-8)

    def note_mounts(self, damaged: Box | None, by: int | None) -> None:
        """Notes which children are on its matter near a box of its asset. Call it first."""
        if self._app.children(self.entity):
            self._mounts = Mounts(self._app, self.entity, damaged, by)

    def divide(self, cause: Cause | str | None, crater: Crater | None) -> list[list[object]]:
        """Leaves the entity to the keeper, and returns the components of the other pieces."""
        breakable = self._breakable
        children = new_pieces(breakable, self._split, self._piece, self._collider)
        keeper = max(children, key=self._rank_as_keeper, default=None)
        if keeper is not None and cause in CUTS and self._is_speck(keeper):
            keeper = None
        if self._gives_way_to_an_island(keeper, cause):
            self.is_vacated = True
            keeper = None
        elif keeper is None:
            if self._mounts:
                self._mounts.follow([])
            _release(children)
            self._app.despawn(self.entity)
            return []
        others = [child for child in children if child is not keeper]
        if keeper is not None:
            change = PartSharing(self._app, breakable, self._split, crater).share(keeper, others)
        others, dust = self._sort_out(others, cause)
        self._pieces = others if keeper is None else [keeper, *others]
        components = self._components(others)
        if (others or self.shards) and (
            animation := self._app.try_component(self.entity, Animation)
        ):
            animation.frozen = True  # The other pieces show this frame for good.
            self._app.mark_changed(self.entity)
        del breakable.entities[self._split.parent.index]
        if keeper is not None:
            self._keep(keeper, change, self._falls(keeper, cause))
        _release(dust)
        return components

    def _gives_way_to_an_island(self, keeper: NewPiece | None, cause: Cause | str | None) -> bool:
        """Returns whether an original has nothing left that stands, but for its other islands."""
        breakable = self._breakable
        if self.entity != breakable.source or (keeper and not self._falls(keeper, cause)):
            return False
        return heir_of(self._app, breakable) is not None

    def _sort_out(
        self, children: list[NewPiece], cause: Cause | str | None
    ) -> tuple[list[NewPiece], list[NewPiece]]:
        """Returns the children that get an entity, and the rest. Some of those become `shards`."""
        children, dust = self._without_specks(children)
        for child in children:
            child.stays = self._stays(child, cause)
        makes_shards = cause is not None and self._breakable.settings.rubble.shards
        if makes_shards and (small := list(filter(self._is_shard, children))):
            self.shards = self._describe_shards(small)
            dust += small
            children = [child for child in children if not self._is_shard(child)]
        if too_many := self._too_many(children):
            dust += [child for child in children if child in too_many]
            children = [child for child in children if child not in too_many]
        return children, dust

    def succeed(self) -> Box | None:
        """Gives a vacated entity the matter of its heir, and returns the box around that.

        If the round has left no heir, the entity goes.
        """
        app = self._app
        breakable = self._breakable
        heir = heir_of(app, breakable)
        if heir is None:
            app.despawn(self.entity)
            return None
        actor = breakable.actor_of(app.component(heir, Piece))
        (figures,) = figures_of(breakable, [actor])
        parts = colliders.parts_of(self._structure, actor.chunk_array, self._piece.origin)
        change = PartChange(list(self._collider.parts), parts)
        self._keep(NewPiece(actor, figures), change, falls=False)
        breakable.marks.put(self.entity, breakable.marks.of(heir))
        breakable.marks.forget(heir)
        hand_over(app, self.entity, heir, placement_between(app, self.entity, heir))
        app.despawn(heir)
        return box_around_all(self._structure.chunks.bounds[actor.chunk_array])

    def grow(self, change_of: Callable[[NewPiece], PartChange], stays: bool) -> list[list[object]]:
        """Gives the entity its new matter, and returns the components of what touches nothing.

        `change_of` says how the keeper's collider changes.
        """
        keeper, *others = new_pieces(self._breakable, self._split, self._piece, self._collider)
        others, dust = self._without_specks(others)
        for child in others:
            child.stays = stays and not self._is_too_small_to_see(child)
        components = self._components(others)
        self._keep(keeper, change_of(keeper), falls=False)
        _release(dust)
        return components

    def finish(self, spawned: list[int]) -> list[int]:
        """Completes what `divide` began, and returns all its pieces, the keeper first."""
        pieces = spawned if self.is_vacated else [self.entity, *spawned]
        if spawned and self._app.exists(self.entity):
            pass_on(self._app, self._breakable, self.entity, spawned)
            self._hand_over_attachments()
        if self._mounts and self._app.exists(self.entity):
            self._mounts.follow(pieces)
            self._pass_on_tags(spawned)
        return pieces if self._pieces else []

    def _rank_as_keeper(self, child: NewPiece) -> tuple[bool, float]:
        """The anchored piece keeps the entity, or else the heaviest."""
        return child.actor.anchored and not self._is_speck(child), child.figures.weight

    def _is_speck(self, child: NewPiece) -> bool:
        return not child.figures.area >= self._least_area

    def _without_specks(self, children: list[NewPiece]) -> tuple[list[NewPiece], list[NewPiece]]:
        """Returns the children that are worth a body, and the specks."""
        specks = list(filter(self._is_speck, children))
        if specks:
            children = [child for child in children if not self._is_speck(child)]
        return children, specks

    def _is_shard(self, child: NewPiece) -> bool:
        is_small = child.figures.area < (self._breakable.settings.rubble.shards or 0)
        return is_small and not (child.stays or child.actor.anchored or child.actor.joints)

    def _describe_shards(self, children: list[NewPiece]) -> list[NewShard]:
        app = self._app
        angle = self._pymunk_body.angle
        spin = self._pymunk_body.angular_velocity
        pieces = [
            (
                child.actor.chunk_array,
                child.figures,
                loose_body(mass, child.figures, place, angle, velocity, spin),
            )
            for child, mass, place, velocity in self._motions_of(children)
        ]
        sprite = app.try_component(self.entity, Sprite)
        expires = self._piece.expires or self._breakable.settings.rubble.expiry(app)
        return app.service(ShardMaker).describe(
            self._breakable, self.entity, sprite, pieces, expires
        )

    def _motions_of(
        self, children: list[NewPiece]
    ) -> Iterator[tuple[NewPiece, float, complex, complex]]:
        """Yields each child with its mass, its place and its velocity.

        It lies where it lay in its parent, and moves as that point of it did.
        """
        parent = self._pymunk_body
        origin = complex(*self._piece.origin)
        turn = complex(*parent.rotation_vector)
        place = complex(*parent.position)
        drift = complex(*parent.velocity_at_local_point((0, 0)))
        spin = parent.angular_velocity * 1j
        # Masses are shares of the parent's, so that a mass which the author gave is kept.
        heaviness = (self._body.mass or 1.0) / self._piece.weight
        apart = _OFFSET * self._breakable.pixel
        for child in children:
            arm = (complex(*child.figures.center) - origin) * turn
            # What stays must keep to the pixels, or a later hole would leave a hairline of it.
            offset = 0j if child.stays else cmath.rect(apart, _GOLDEN_ANGLE * child.actor.index)
            yield (
                child,
                allowed_mass(heaviness * child.figures.weight),
                place + arm + offset,
                drift + spin * arm,
            )

    def _too_many(self, children: list[NewPiece]) -> set[NewPiece]:
        """Returns the children that become dust in a crowd. None is fixed, or has a joint."""
        most = max(MOST_PIECES, self._app.settings.max_pieces)
        areas = [child.figures.area for child in children]
        smallest = (children[index] for index in surplus(areas, self._breakable.pixel, most))
        return {child for child in smallest if not (child.stays or child.actor.joints)}

    def _is_too_small_to_see(self, child: NewPiece) -> bool:
        breakable = self._breakable
        area = child.figures.area
        is_thin = area / math.sqrt(12 * child.figures.gyration) < 1.5 * breakable.pixel
        return (is_thin or area < breakable.speck_area) and area < breakable.chunk_size**2 / 4

    def _stays(self, child: NewPiece, cause: Cause | str | None) -> bool:
        """With `islands: stay`, only what a blow knocks off as rubble falls."""
        if self._breakable.settings.islands != "stay" or self._body.type is not BodyType.STATIC:
            return False
        is_large = child.figures.area > _RUBBLE_CHUNKS * self._breakable.chunk_size**2
        was_never_held = cause is None and not child.actor.joints
        may_stay = cause in CUTS or is_large or was_never_held
        return may_stay and not self._is_too_small_to_see(child)

    def _falls(self, keeper: NewPiece, cause: Cause | str | None) -> bool:
        """Returns whether a keeper that is static or kinematic becomes dynamic."""
        if keeper.actor.anchored or cause is None or self._stays(keeper, cause):
            return False
        breakable = self._breakable
        rubble_area = min(_RUBBLE_CHUNKS * breakable.chunk_size**2, breakable.whole.area / 2)
        is_knocked_loose = keeper.figures.area <= rubble_area and cause not in CUTS
        is_shattered = cause is Cause.SHATTER or is_knocked_loose
        return self._split.parent.anchored or is_shattered or self._is_too_small_to_see(keeper)

    def _components(self, children: list[NewPiece]) -> list[list[object]]:
        """Returns what each child is spawned with."""
        if not children:
            return []
        parent = self._pymunk_body
        sprite = self._app.try_component(self.entity, Sprite)
        builder = PieceBuilder(
            self._app,
            self._breakable,
            None if sprite is None else dataclasses.replace(sprite),
            math.degrees(parent.angle),
            self._piece.origin,
            self._piece.expires,
            self._inherited_components(),
        )
        inherited = self._inherited_body_fields()
        of_rubble = inherited | self._breakable.settings.rubble.body_fields | {"one_way": False}
        of_island = inherited | {"type": BodyType.STATIC}
        is_mixed = len(self._breakable.materials) > 1
        all_components = []
        for child, mass, position, velocity in self._motions_of(children):
            body = dict(of_island if child.stays else of_rubble)
            if is_mixed:
                body |= self._surface_of(child)
            body["mass"] = mass
            body["velocity"] = _new_tuple(Vec2, (velocity.real, velocity.imag))
            at = _new_tuple(Vec2, (position.real, position.imag))
            all_components.append(builder.components(child, at, body))
        return all_components

    def _inherited_components(self) -> list[object]:
        classes = self._app.service(Destructibles).inherited
        return [
            self._app.component(self.entity, cls)
            for cls in classes
            if self._app.has(self.entity, cls)
        ]

    def _inherited_body_fields(self) -> dict[str, Any]:
        fields = {name: vars(self._body)[name] for name in _BODY_FIELDS}
        return fields | {
            "type": BodyType.DYNAMIC,
            "fixed_rotation": False,
            "angular_velocity": math.degrees(self._pymunk_body.angular_velocity),
            "filled_in": self._filled_in_but_mass(),
        }

    def _filled_in_but_mass(self) -> tuple[str, ...]:
        return tuple(name for name in self._body.filled_in if name != "mass")

    def _surface_of(self, child: NewPiece) -> dict[str, Any]:
        """A piece of another material's region feels like that material."""
        chunk = int(child.actor.chunk_array[0])
        material = self._breakable.material(chunk)
        fields = {name: getattr(material, name) for name in self._filled_in_but_mass()}
        return fields | {"material": self._breakable.material_name(chunk)}

    def _keep(self, keeper: NewPiece, change: PartChange, falls: bool) -> None:
        """Gives the entity the keeper's actor, mass and collider."""
        piece = self._piece
        collider = self._collider
        figures = keeper.figures
        center = figures.center - piece.origin
        velocity = self._pymunk_body.velocity_at_local_point(center)
        vars(self._body).update(
            mass=allowed_mass((self._body.mass or 1.0) * figures.weight / piece.weight),
            type=BodyType.DYNAMIC if falls else self._body.type,
            filled_in=self._filled_in_but_mass(),
        )
        piece.actor = keeper.actor.index
        piece.weight = figures.weight
        collider.area = figures.area
        collider.center = center
        collider.gyration = figures.gyration
        self._breakable.entities[piece.actor] = self.entity
        self._physics.core.reshape(self.entity, change.removed, change.added)
        if self._body.type is not BodyType.STATIC:
            self._physics.core.reweigh(self.entity)
            self._pymunk_body.velocity = velocity

    def _hand_over_attachments(self) -> None:
        """A torch on a wall, or a host's rope, goes with the piece that is nearest to it."""
        app = self._app
        for child in app.children(self.entity):
            is_a_bare_joint = app.has(child, Joint) and not app.has(child, Body)
            if not is_a_bare_joint:
                app.set_parent(child, self._piece_at(app.component(child, Transform).position))
        if len(self._pymunk_body.constraints):
            self._physics.core.hand_over_constraints(self.entity, self._piece_at)

    def _pass_on_tags(self, spawned: list[int]) -> None:
        """Half a ship that still has a gun or a thruster is still found by the ship's tags."""
        app = self._app
        if self._breakable.settings.rubble.tags is not None or not app.tags(self.entity):
            return
        for piece in filter(app.children, spawned):
            if any(map(app.subsystems, app.search(piece))):
                app.set_tags(piece, sorted(app.tags(self.entity)))

    def _piece_at(self, local: Vec2) -> int:
        """Returns the piece that is nearest to a point in the frame of the entity."""
        point = local + self._piece.origin

        def rough_distance(piece: NewPiece) -> float:
            return (piece.figures.center - point).length - 3 * math.sqrt(piece.figures.gyration)

        near = sorted(self._pieces, key=rough_distance)[:_MOST_MEASURED]
        chunks = [ActorGraph(piece.actor).nearest_chunk(point) for piece in near]
        shapes = self._structure.polygons.geometries(chunks)
        nearest = near[shapely.distance(shapes, shapely.Point(point)).argmin()]
        return self._breakable.entities[nearest.actor.index]


def _release(children: list[NewPiece]) -> None:
    for child in children:
        child.actor.release()
