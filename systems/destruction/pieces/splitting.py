"""Turns a split of the toolkit into entities and bodies. No point moves, and nothing is lost."""

import dataclasses
import math
from collections.abc import Callable
from typing import Any, TypeVar

import shapely

from ....ecs import App, Transform
from ....psr import Vec2
from ... import fracture
from ...fracture import ActorGraph
from ...images import Sprite
from ...physics import HEAVIEST, LIGHTEST, Body, BodyType, Collider, Joint, Part, Physics
from ..families import colliders
from ..model import Breakable, Cause, Piece
from .crowding import MOST_PIECES, surplus
from .heritage import give_heritage
from .new_piece import NewPiece, weighed
from .part_sharing import Crater, PartSharing

T = TypeVar("T")

_NOWHERE = Vec2()
_BODY_FIELDS = [field.name for field in dataclasses.fields(Body)]
_vector = tuple.__new__


def made(cls: type[T], fields: dict[str, Any]) -> T:
    """Skips the checks of a constructor: the parent's fields have passed them."""
    made = object.__new__(cls)
    object.__setattr__(made, "__dict__", fields)
    return made


class Splitter:
    """Applies one split."""

    def __init__(self, app: App, breakable: Breakable, split: fracture.SplitEvent) -> None:
        self._app = app
        self._physics = app.service(Physics)
        self._breakable = breakable
        self._split = split
        self._structure = breakable.family.structure
        self.entity = breakable.entities[split.parent.index]
        self._physics.core.take_over(self.entity)
        self._piece = app.component(self.entity, Piece)
        self._body = app.component(self.entity, Body)
        self._collider = app.component(self.entity, Collider)
        self._rigid = self._physics.body(self.entity)
        smallest, chunk_area = breakable.settings.rubble.smallest, breakable.chunk_size**2
        if smallest is None:
            smallest = min(4 / self._physics.pixels_per_unit**2, 0.01 * chunk_area)
        self._smallest = max(smallest, chunk_area * 1e-8)
        self._pieces: list[NewPiece] = []

    def part(self, cause: Cause | None, crater: Crater | None) -> list[list[object]]:
        """Leaves the entity to one piece, and returns the components of the others."""
        children = weighed(self._breakable, self._split, self._piece, self._collider)
        is_cut, keeper = (
            cause in (Cause.SLICE, Cause.CARVE),
            max(children, key=self._claim, default=None),
        )
        if keeper is None or (is_cut and self._is_speck(keeper)):
            self._remove_all(children)
            return []
        others = [child for child in children if child is not keeper]
        removed, added = PartSharing(
            self._app,
            self._breakable,
            self._split,
            self.entity,
            self._collider,
            self._piece.origin,
            crater,
        ).share(keeper, others)
        specks = list(filter(self._is_speck, others))
        others = [child for child in others if not self._is_speck(child)] if specks else others
        if self._breakable.settings.islands == "stay" and self._body.type is BodyType.STATIC:
            for child in (keeper, *others):
                child.stays = self._stays(child, is_cut)
        if too_many := self._too_many(others):
            specks += [child for child in others if child in too_many]
            others = [child for child in others if child not in too_many]
        self._pieces = [keeper, *others]
        falls = self._falls(keeper, cause)
        batch = self._components(others) if others else []
        del self._breakable.entities[self._split.parent.index]
        self._keep(keeper, removed, added, falls)
        for speck in specks:
            speck.actor.release()
        return batch

    def grow(
        self, reshaped: Callable[[NewPiece], tuple[list[Part], list[Part]]], stays: bool
    ) -> list[list[object]]:
        """As `part`, for one that has gained matter. `reshaped` gives parts lost and gained."""
        keeper, *others = weighed(self._breakable, self._split, self._piece, self._collider)
        specks = list(filter(self._is_speck, others))
        others = [child for child in others if not self._is_speck(child)]
        for child in others:
            child.stays = stays and not self._is_too_small_to_see(child)
        batch = self._components(others) if others else []
        self._keep(keeper, *reshaped(keeper), falls=False)
        for speck in specks:
            speck.actor.release()
        return batch

    def finish(self, spawned: list[int]) -> list[int]:
        """The pieces, the one that keeps the entity first. None are left if all was removed."""
        if spawned and self._app.exists(self.entity):
            self._app.poses.share_past(spawned, self.entity)
            give_heritage(self._app, self._breakable, self.entity, spawned)
            self._hand_over(self._pieces)
        return [self.entity, *spawned] if self._pieces else []

    def _claim(self, child: NewPiece) -> tuple[bool, float]:
        """To the entity."""
        return child.actor.anchored and not self._is_speck(child), child.figures.weight

    def _falls(self, keeper: NewPiece, cause: Cause | None) -> bool:
        """Whether a static or kinematic keeper is to be so no longer."""
        if keeper.actor.anchored or keeper.stays or cause is None:
            return False
        area, is_cut = keeper.figures.area, cause in (Cause.SLICE, Cause.CARVE)
        is_shard = area <= min(12 * self._breakable.chunk_size**2, self._breakable.whole[0] / 2)
        is_shattered = cause is Cause.SHATTER or (is_shard and not is_cut)
        return self._split.parent.anchored or is_shattered or self._is_too_small_to_see(keeper)

    def _is_too_small_to_see(self, child: NewPiece) -> bool:
        area, breakable = child.figures.area, self._breakable
        is_thin = area / math.sqrt(12 * child.figures.gyration) < 1.5 * breakable.pixel
        return (is_thin or area < breakable.speck_area) and area < breakable.chunk_size**2 / 4

    def _remove_all(self, children: list[NewPiece]) -> None:
        for child in children:
            child.actor.release()
        self._app.despawn(self.entity)

    def _is_speck(self, child: NewPiece) -> bool:
        """Too small to be worth a body. The dust of its bonds stands for it."""
        return not child.figures.area >= self._smallest

    def _too_many(self, children: list[NewPiece]) -> set[NewPiece]:
        """Gives those that become dust in a crowd. None is fixed, or has a joint."""
        most = max(MOST_PIECES, self._app.settings.max_pieces)
        areas = [child.figures.area for child in children]
        smallest = (children[index] for index in surplus(areas, self._breakable.pixel, most))
        return {child for child in smallest if not (child.stays or child.actor.joints)}

    def _stays(self, child: NewPiece, is_cut: bool) -> bool:
        """With `islands: stay`, only what a blow knocks off as rubble falls."""
        is_large = child.figures.area > 12 * self._breakable.chunk_size**2
        return (is_cut or is_large) and not self._is_too_small_to_see(child)

    def _mass(self, child: NewPiece) -> float:
        """A share of the parent's, so that a mass which the author gave is kept."""
        mass = (self._body.mass or 1.0) * child.figures.weight / self._piece.weight
        return min(max(mass, LIGHTEST), HEAVIEST)

    def _components(self, children: list[NewPiece]) -> list[list[object]]:
        parent, rigid, rubble = self._piece, self._rigid, self._breakable.settings.rubble
        body = {name: vars(self._body)[name] for name in _BODY_FIELDS} | {
            "type": BodyType.DYNAMIC,
            "fixed_rotation": False,
            "angular_velocity": math.degrees(rigid.angular_velocity),
            "filled_in": tuple(name for name in self._body.filled_in if name != "mass"),
        }
        loose, island = (
            body | rubble.body_fields | {"one_way": False},
            body | {"type": BodyType.STATIC},
        )
        sprite = self._app.try_component(self.entity, Sprite)
        sprite = sprite and dataclasses.replace(sprite)
        angle, turn = math.degrees(rigid.angle), complex(*rigid.rotation_vector)
        origin, spin = complex(*parent.origin), rigid.angular_velocity * 1j
        place, drift = complex(*rigid.position), complex(*rigid.velocity_at_local_point((0, 0)))
        tick, expires = self._app.tick, parent.expires or rubble.expiry(self._app)
        share, is_mixed = (
            (self._body.mass or 1.0) / parent.weight,
            len(self._breakable.materials) > 1,
        )
        batch = []
        for child in children:
            area, weight, center, gyration, known = child.figures
            arm = (complex(*center) - origin) * turn
            position, velocity = place + arm, drift + spin * arm
            own = (island if child.stays else loose) | (self._surface(child) if is_mixed else {})
            own["mass"] = min(max(share * weight, LIGHTEST), HEAVIEST)
            own["velocity"] = _vector(Vec2, (velocity.real, velocity.imag))
            pose = {"position": _vector(Vec2, (position.real, position.imag)), "angle": angle}
            ends = None if child.stays else expires
            components: list[object] = [
                made(Transform, pose),
                made(Body, own),
                Collider(dict(known) if known else self._parts(child), area, _NOWHERE, gyration),
                Piece(parent.source, child.actor.index, center, weight, tick, ends),
            ]
            if sprite:
                components.append(made(Sprite, dict(vars(sprite))))
            batch.append(components)
        return batch

    def _parts(self, child: NewPiece) -> dict[Part, None]:
        center = child.figures.center
        if child.parts is None:
            return dict.fromkeys(
                colliders.parts_of(self._structure, child.actor.chunk_array, center)
            )
        return dict.fromkeys(colliders.shifted(child.parts, center - self._piece.origin))

    def _surface(self, child: NewPiece) -> dict[str, Any]:
        """A piece of another material's region feels like that material."""
        chunk = int(child.actor.chunk_array[0])
        material = self._breakable.material(chunk)
        own = {name: getattr(material, name) for name in self._body.filled_in if name != "mass"}
        return own | {"material": self._breakable.material_name(chunk)}

    def _keep(self, keeper: NewPiece, removed: list[Part], added: list[Part], falls: bool) -> None:
        piece, collider, figures = self._piece, self._collider, keeper.figures
        center = figures.center - piece.origin
        velocity = self._rigid.velocity_at_local_point(center)
        vars(self._body).update(
            mass=self._mass(keeper),
            type=BodyType.DYNAMIC if falls else self._body.type,
            filled_in=tuple(name for name in self._body.filled_in if name != "mass"),
        )
        piece.actor, piece.weight = keeper.actor.index, figures.weight
        collider.area, collider.center, collider.gyration = figures.area, center, figures.gyration
        self._breakable.entities[piece.actor] = self.entity
        self._physics.core.reshape(self.entity, removed, added)
        if falls or self._body.type is not BodyType.STATIC:
            self._physics.core.reweigh(self.entity)
            self._rigid.velocity = velocity

    def _hand_over(self, pieces: list[NewPiece]) -> None:
        """A torch on a wall, or a host's rope, goes with the piece that is nearest to it."""
        app = self._app
        for child in app.children(self.entity):
            if app.has(child, Body) or not app.has(child, Joint):
                app.set_parent(
                    child, self._piece_at(pieces, app.component(child, Transform).position)
                )
        if len(self._rigid.constraints):
            self._physics.core.hand_over_constraints(
                self.entity, lambda point: self._piece_at(pieces, point)
            )

    def _piece_at(self, pieces: list[NewPiece], local: Vec2) -> int:
        point = local + self._piece.origin
        near = self._near(pieces, point)
        chunks = [ActorGraph(piece.actor).nearest_chunk(point) for piece in near]
        distances = shapely.distance(
            self._structure.polygons.geometries(chunks), shapely.Point(point)
        )
        return self._breakable.entities[near[distances.argmin()].actor.index]

    def _near(self, pieces: list[NewPiece], point: Vec2) -> list[NewPiece]:
        """The few pieces worth measuring exactly."""

        def rough(piece: NewPiece) -> float:
            return (piece.figures.center - point).length - 3 * math.sqrt(piece.figures.gyration)

        return sorted(pieces, key=rough)[:8]
