"""The one place where a new piece gets its components, whether it is split, grown or burst."""

import copy
from collections.abc import Sequence
from typing import Any, TypeVar

from ....ecs import App, Transform
from ....psr import Vec2
from ...images import Sprite
from ...physics import HEAVIEST, LIGHTEST, Body, Collider, Part, Physics
from ..families import colliders
from ..model import Breakable, Piece
from .decals import pass_on_marks
from .figures import NewPiece

T = TypeVar("T")

_ORIGIN = Vec2()
_BLANK_COLLIDER = vars(Collider())
_BLANK_PIECE = vars(Piece())


def allowed_mass(mass: float) -> float:
    """Returns the nearest mass that a body may have."""
    return min(max(mass, LIGHTEST), HEAVIEST)


def _unchecked(cls: type[T], fields: dict[str, Any]) -> T:
    """Makes a component without the checks of its constructor, which its fields have passed."""
    component = object.__new__(cls)
    object.__setattr__(component, "__dict__", fields)
    return component


class PieceBuilder:
    """Builds the pieces that come from one thing. Each has its origin at its centre of mass."""

    def __init__(
        self,
        app: App,
        breakable: Breakable,
        sprite: Sprite | None,
        angle: float = 0.0,
        parents_origin: Vec2 = _ORIGIN,
        expires: int | None = None,
        inherited: Sequence[object] = (),
    ) -> None:
        """All the pieces get copies of `sprite` and of the `inherited` components.

        They are turned by `angle`, and go at the tick `expires`, or else after their lifetime.
        """
        self._sprite = sprite
        self._inherited = inherited
        self._angle = angle
        self._parents_origin = parents_origin
        self._piece_fields = dict(_BLANK_PIECE, source=breakable.source, born=app.tick)
        self._expires = expires or breakable.settings.rubble.expiry(app)

    def components(self, piece: NewPiece, position: Vec2, body: dict[str, Any]) -> list[object]:
        """Returns what one piece is spawned with. `body` has all the fields of its `Body`."""
        area, weight, center, gyration, known_parts = piece.figures
        parts = dict(known_parts) if known_parts else self._parts_of(piece)
        collider = dict(_BLANK_COLLIDER, parts=parts, area=area, gyration=gyration)
        place = dict(self._piece_fields, actor=piece.actor.index, origin=center, weight=weight)
        if not piece.stays:
            place["expires"] = self._expires
        components: list[object] = [
            _unchecked(Transform, {"position": position, "angle": self._angle}),
            _unchecked(Body, body),
            _unchecked(Collider, collider),
            _unchecked(Piece, place),
        ]
        if self._sprite is not None:
            components.append(_unchecked(Sprite, dict(vars(self._sprite))))
        if self._inherited:
            components += map(copy.deepcopy, self._inherited)
        return components

    def _parts_of(self, piece: NewPiece) -> dict[Part, None]:
        center = piece.figures.center
        if piece.parts is not None:
            return dict.fromkeys(colliders.shifted(piece.parts, center - self._parents_origin))
        structure = piece.actor.family.structure
        return dict.fromkeys(colliders.parts_of(structure, piece.actor.chunk_array, center))


def pass_on(app: App, breakable: Breakable, parent: int, pieces: list[int]) -> None:
    """Gives pieces that have just been spawned what they inherit besides their components.

    That is their parent's last pose, its decals, what a host has put on its pymunk objects, and the
    tags of rubble.
    """
    app.poses.share_past(pieces, parent)
    pass_on_marks(app, breakable, parent, pieces)
    app.service(Physics).core.pass_on_extras(parent, pieces)
    if tags := breakable.settings.rubble.tags:
        for entity in pieces:
            if app.component(entity, Body).type == "dynamic":
                app.set_tags(entity, tags)
