"""`engine.destruction`: the calls with which a game does damage, and asks about it.

Each call checks its arguments and leaves an order, which `flow.py` carries out in the next tick.
`@recorded` writes a call into any recording that is being made, so that a replay repeats it.
"""

import os
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
import pygame
from numpy.typing import ArrayLike

from ...ecs import App, Handle
from ...ecs.tick import listed, recorded
from ...psr import Point, SceneError, ShardkitError, fixed_fields, record_of
from ...psr.errors import expected, within
from ...psr.scalars import Boolean
from ..fracture import Family
from ..geometry import Floats, Geometry
from ..images import Images, corner_of
from ..materials import Material
from ..physics import Physics
from .damage import AnchoredStress, Loader, LooseStress, Stress
from .model import (
    AreaLike,
    Breakable,
    Carve,
    CarveArea,
    Cause,
    DamageOrder,
    DamageQueue,
    DamageWatchers,
    Destructibles,
    Explosion,
    Fill,
    Fuse,
    Hit,
    Paint,
    Piece,
    PieceChunks,
    PieceDamage,
    RemoveChunks,
    Repair,
    Shatter,
    ShatterTiles,
    Slice,
    Weaken,
    placement_between,
    read_area,
    tags_of,
)
from .model.breakable import MOST_SOFTNESS, SOFTNESS
from .model.orders import ChunkOrder
from .model.piece_chunks import TINT, numbers_of, one_for_each, packed_tints
from .pieces import Fuser, lines_on_pieces
from .terrain import Filler, material_at
from .tile_waker import TileWaker

_LARGEST_DECAL = 2048 * 2048


@fixed_fields
class Destruction:
    """Damages, cuts and mends what can break.

    Its calls are checked at once, raising `SceneError`, and carried out in the next tick.

    `only` is an id, a name or a tag: just that, and its pieces, are affected. `by` is the entity
    that events name as the cause. `damaged_by` asks for its tags, and for any `tags` given; with
    neither, the damage is the game's own and always counts. With a `power`, materials of a greater
    `hardness` are spared.

    An area is in the world: a list of points, a Rect, `(mask_or_surface, topleft)`, or a mapping
    such as `{"circle": 30, "at": [x, y]}`.
    """

    def __init__(self, app: App) -> None:
        self._app = app
        self._physics = app.service(Physics)
        self._breakables = app.service(Destructibles).breakables
        self._waiting = app.service(DamageQueue)

    @property
    def splits(self) -> int:
        """This many things have split since tick 0."""
        return self._waiting.splits

    @recorded
    def explode(
        self,
        point: Point,
        radius: float,
        damage: float = 1.0,
        impulse: float = 0.0,
        *,
        shielded: bool = False,
        only: int | str | None = None,
        by: int | None = None,
        tags: Iterable[str] = (),
        power: float | None = None,
    ) -> None:
        """Damages what is near: in full within a quarter of `radius`, and less up to its edge.

        It pushes only if it is given an `impulse`, which fades in the same way. With `shielded`,
        what is behind another body is spared.
        """
        size = {"point": point, "radius": radius, "damage": damage, "impulse": impulse}
        self._queue(Explosion, only, by, tags, **size, shielded=shielded, power=power)

    @recorded
    def hit(
        self,
        point: Point,
        energy: float,
        direction: Point = (0, 0),
        *,
        only: int | str | None = None,
        by: int | None = None,
        tags: Iterable[str] = (),
    ) -> None:
        """Does the damage of an impact with no body behind it, such as a hitscan bullet's."""
        self._queue(Hit, only, by, tags, point=point, energy=energy, direction=direction)

    @recorded
    def slice(
        self,
        start: Point,
        end: Point,
        *,
        only: int | str | None = None,
        by: int | None = None,
        power: float | None = None,
        spare: Iterable[int] = (),
        follow: bool = False,
    ) -> None:
        """Cuts exactly along a line. What it does not go right through still holds by the rest.

        The entities in `spare` are left whole. With `follow`, a moving thing is cut where the line
        crosses it now, and not where the line will cross it in the next tick.
        """
        fields: dict[str, Any] = {"start": start, "end": end, "power": power}
        fields["spare"] = listed(spare, "spare")
        with within("follow"):
            follows = Boolean().parse(follow)
        lines = lines_on_pieces(self._app, record_of(Slice).parse(fields)) if follows else None
        self._queue(Slice, only, by, **fields, lines=lines)

    @recorded
    def carve(
        self,
        point: Point,
        radius: float,
        *,
        only: int | str | None = None,
        by: int | None = None,
        tags: Iterable[str] = (),
        power: float | None = None,
    ) -> None:
        """Takes out a round crater."""
        self._queue(Carve, only, by, tags, point=point, radius=radius, power=power)

    @recorded
    def carve_area(
        self,
        area: AreaLike,
        *,
        only: int | str | None = None,
        by: int | None = None,
        tags: Iterable[str] = (),
        power: float | None = None,
    ) -> None:
        """Takes out a hole of any shape."""
        self._queue(CarveArea, only, by, tags, area=self._area(area), power=power)

    @recorded
    def fill(
        self, area: AreaLike, into: int, material: str | None = None, *, by: int | None = None
    ) -> None:
        """Adds matter to a destructible where it has none, and leaves room for other bodies.

        By default it is of the entity's own material. What touches nothing follows `islands`.
        """
        self._piece(into)
        shape = self._area(area)
        self._app.service(Filler).check(into, shape)
        self._queue(Fill, None, by, area=shape, into=into, material=material)

    @recorded
    def repair(self, entity: int, area: AreaLike = None, *, by: int | None = None) -> None:
        """Mends a piece's cracks, and grows back what its original had, in an area or all over."""
        self._piece(entity)
        shape = None if area is None else self._area(area)
        self._queue(Repair, None, by, entity=entity, area=shape)

    @recorded
    def paint(
        self,
        image: pygame.Surface | str | os.PathLike[str],
        topleft: Point,
        *,
        only: int | str | None = None,
    ) -> None:
        """Puts a decal on all that can break under it. It goes with the pieces."""
        given = record_of(Paint).parse({"image": image}).image
        pixels = self._app.service(Images).pixels(given, self._app.root)
        height, width, _ = pixels.rgba.shape
        if not 0 < width * height <= _LARGEST_DECAL:
            raise SceneError(
                f"image: it is {width}x{height}, and a decal has 1 to {_LARGEST_DECAL:,} pixels"
            )
        self._queue(Paint, only, None, image=pixels, topleft=corner_of(topleft))

    def material_at(self, point: Point) -> str | None:
        """Returns the name of the material at a point, or None for air or a body with none."""
        return material_at(self._app, point)

    def _area(self, area: AreaLike) -> Geometry:
        physics = self._physics
        return read_area(area, 1 / physics.pixels_per_unit, physics.is_y_up(self._app.settings))

    @recorded
    def shatter(self, entity: int, speed: float = 0, *, by: int | None = None) -> None:
        """Breaks every bond of a destructible or a piece. A lone chunk crumbles by one level.

        The pieces fly outward at about `speed`.
        """
        self._piece(entity)
        self._queue(Shatter, None, by, entity=entity, speed=speed)

    @recorded
    def shatter_tiles(self, area: AreaLike, speed: float = 150, *, by: int | None = None) -> None:
        """Shatters each breakable tile of `add_tiles` that an area overlaps."""
        self._queue(ShatterTiles, None, by, area=self._area(area), speed=speed)

    @recorded
    def fuse(self, a: int, b: int) -> None:
        """Bonds two breakable things where they touch now. `a` keeps the entity, and `b` goes.

        Two that are more than a pixel apart are refused.
        """
        for entity in (a, b):
            self._piece(entity)
        placement = placement_between(self._app, a, b)
        self._app.service(Fuser).plan(a, b, placement)
        shift, angle = placement
        self._queue(Fuse, None, None, a=a, b=b, shift=(shift.real, shift.imag), angle=angle)

    def pass_to_pieces(self, cls: type) -> None:
        """From now on, each new piece gets a copy of its parent's component of a class.

        So does a piece that takes in another's matter, as in a fusion, unless it has one already.
        """
        if not isinstance(cls, type):
            raise expected("a component's class", cls)
        if cls.__module__.startswith("shardkit.") and not hasattr(cls, "passes_to_pieces"):
            raise SceneError(f"pass_to_pieces is for your own components, not {cls.__name__}")
        if cls not in self._app.service(Destructibles).inherited:
            self._app.service(Destructibles).inherited.append(cls)

    def add_loads(self, loads_on: Loader) -> Handle:
        """Has `loads_on(entity)` add to the loads of each anchored thing that has `stress`.

        It returns a point in the world and a force for each load. It is asked again when a body
        moves, or the `revision` of an influence changes. Returns a handle that removes it.
        """
        if not callable(loads_on):
            raise expected("a function that takes an entity", loads_on)
        loaders = self._app.service(AnchoredStress).added_loads.loaders
        loaders.append(loads_on)
        return Handle(lambda: loaders.remove(loads_on))

    def materials(self, entity: int) -> list[Material]:
        """Returns all the materials that a piece may have. Raises `SceneError` as `chunks` does."""
        return list(self._breakable_of(entity).materials)

    @recorded
    def wake_tiles(
        self, area: AreaLike, *, having: str | None = None, most: int | None = None
    ) -> list[int]:
        """Makes an entity, at once, of each whole breakable tile in an area, and returns those.

        With `having`, only tiles wake whose material has a value other than 0 in that field. No
        more than `most` wake, from the first row on.
        """
        self._refuse_on_a_mirror()
        shape = self._area(area)
        if having is not None and not (
            isinstance(having, str) and hasattr(self._physics.material("wood"), having)
        ):
            with within("having"):
                raise expected("the name of a material's field", having)
        if most is not None and not (isinstance(most, int) and most >= 0):
            with within("most"):
                raise expected("a whole number that is not negative", most)
        return TileWaker(self._app).wake_within(shape, having, most)

    def chunks(self, entity: int) -> PieceChunks:
        """Returns a piece's chunks as arrays. Raises `SceneError` if it is not destructible."""
        return PieceChunks(self._app, self._breakable_of(entity), entity)

    @recorded
    def set_chunk_values(self, entity: int, name: str, values: ArrayLike) -> None:
        """Stores a number for each row of `chunks(entity)` under a name of yours, at once.

        The numbers stay with the matter through splits, cuts, fusing, saves and mirrors. New matter
        has 0.
        """
        if not isinstance(name, str) or not name or name.startswith("shardkit_"):
            with within("name"):
                raise expected("text that does not start with 'shardkit_'", name)
        chunks = self.chunks(entity)
        self._store(entity, name, chunks, one_for_each(chunks, values, "values"))

    @recorded
    def tint(self, entity: int, colors: ArrayLike) -> None:
        """Lays a colour over each row of `chunks(entity)`, at once. It stays as the values do.

        A colour is red, green, blue and alpha, from 0 to 255, and one for all may be in any form
        that a scene takes. An alpha of 0 takes the tint away.
        """
        chunks = self.chunks(entity)
        tints = packed_tints(chunks, colors)
        changed = numbers_of(chunks)[tints != chunks.values(TINT)]
        self._store(entity, TINT, chunks, tints)
        if len(changed):
            breakable = self._breakable_of(entity)
            bounds = breakable.family.chunks.bounds[changed]
            left, top = bounds[:, :2].min(axis=0).tolist()
            right, bottom = bounds[:, 2:].max(axis=0).tolist()
            damage = PieceDamage(entity, breakable, box=(left, top, right, bottom))
            self._app.service(DamageWatchers).tell(damage)

    @recorded
    def soften(self, entity: int, shares: ArrayLike) -> None:
        """Has each row of `chunks(entity)` lack a share of its strength, from 0 to 0.999, at once.

        Its bonds then bear that much less stress, impact and blast. It stays as the values do.
        """
        chunks = self.chunks(entity)
        rows = one_for_each(chunks, shares, "shares")
        if rows.min() < 0 or rows.max() > MOST_SOFTNESS:
            raise SceneError(f"shares: every number must be from 0 to {MOST_SOFTNESS}")
        self._store(entity, SOFTNESS, chunks, rows)
        self._app.service(AnchoredStress).note_damage(entity, graph_changed=False)
        self._app.service(LooseStress).watch(entity)

    @recorded
    def weaken(
        self, entity: int, amounts: ArrayLike, *, cause: str = Cause.STRESS, by: int | None = None
    ) -> None:
        """Takes health from the bonds of each row of `chunks(entity)`. A whole bond has 1.

        As with all damage, the amounts are divided by the destructible's `strength`.
        The events give `cause`, which may be a word of your own.
        """
        chunks = self.chunks(entity)
        rows = one_for_each(chunks, amounts, "amounts")
        if (rows < 0).any():
            raise SceneError("amounts: every number must be at least 0")
        self._queue_for_chunks(Weaken, entity, chunks, rows, cause, by)

    @recorded
    def remove_chunks(
        self, entity: int, which: ArrayLike, *, cause: str = Cause.CARVE, by: int | None = None
    ) -> None:
        """Turns to dust each row of `chunks(entity)` for which `which` is true.

        A `CutEvent` says what was removed. The events give `cause`, which may be a word of your
        own.
        """
        chunks = self.chunks(entity)
        rows = one_for_each(chunks, which, "which")
        if np.asarray(which).dtype != bool:
            raise SceneError("which: expected true or false for each chunk, not their numbers")
        self._queue_for_chunks(RemoveChunks, entity, chunks, rows, cause, by)

    def _queue_for_chunks(
        self,
        cls: type[ChunkOrder],
        entity: int,
        chunks: PieceChunks,
        marks: Floats,
        cause: str,
        by: int | None,
    ) -> None:
        if marks.any():
            name = f"shardkit_order_{len(self._waiting.orders)}"
            self._queue(cls, None, by, source=self._piece(entity).source, marks=name, cause=cause)
            self._store(entity, name, chunks, marks)

    def _store(self, entity: int, name: str, chunks: PieceChunks, values: Floats) -> None:
        self._refuse_on_a_mirror()
        breakable = self._breakable_of(entity)
        breakable.family.set_values(name, numbers_of(chunks), values)
        self._app.mark_changed(breakable.source)

    def _refuse_on_a_mirror(self) -> None:
        if not self._app.simulates:
            raise ShardkitError("a mirror breaks nothing by itself: call this on the authority")

    def _queue(
        self,
        cls: type[DamageOrder],
        only: int | str | None,
        by: int | None,
        tags: Iterable[str] = (),
        **fields: Any,
    ) -> None:
        """Checks the fields of an order, and leaves it for the next tick."""
        self._refuse_on_a_mirror()
        if isinstance(only, str):
            fields["only_tag"] = only
        elif only is not None:
            lives_on_in_pieces = isinstance(only, Hashable) and only in self._breakables
            if not lives_on_in_pieces:
                self._app.path(only)  # This refuses an entity that is not there.
            fields["only_entity"] = only
        order: DamageOrder = record_of(cls).parse(fields | {"by": by, "tags": tags})
        if isinstance(order, Fill):
            self._physics.material(order.material)  # This refuses an unknown one.
        culprits_tags = tags_of(self._app, order.by).union(order.tags or ())
        is_the_games_own = by is None and not culprits_tags
        order.tags = None if is_the_games_own else tuple(sorted(culprits_tags))
        self._waiting.orders.append(order)

    def pieces(self, entity: int) -> list[int]:
        """Returns the living entities that came from the same destructible, that one included."""
        piece = self._app.try_component(entity, Piece)
        source = entity if piece is None else piece.source
        if not isinstance(source, Hashable) or source not in self._breakables:
            return []
        return sorted(self._breakables[source].entities.values())

    def integrity(self, entity: int) -> float:
        """Returns how whole the original is that an entity is, or came from: from 1 down to 0.

        Raises `SceneError` if the entity is not destructible.
        """
        return self._breakable_of(entity).settings.integrity

    def stress(self, entity: int) -> Stress | None:
        """Returns the forces in a piece's bonds, or None if it is loose and feels no load.

        An anchored one without `stress: true` gives those of its own weight alone. Raises
        `SceneError` if the entity is not destructible.
        """
        is_original = self._piece(entity).source == entity
        self._physics.body(entity)  # This refuses one that is being removed.
        anchored = self._app.service(AnchoredStress).stress(entity) if is_original else None
        return anchored or self._app.service(LooseStress).stress(entity)

    def family(self, entity: int) -> Family:
        """Returns the toolkit's family behind a destructible or a piece.

        Raises `SceneError` if the entity is not destructible.
        """
        return self._breakable_of(entity).family

    def _breakable_of(self, entity: int) -> Breakable:
        """Returns all that is kept of the original that an entity is, or came from.

        Raises `SceneError` if the entity is not destructible.
        """
        return self._breakables[self._piece(entity).source]

    def _piece(self, entity: int) -> Piece:
        """Returns an entity's piece, or raises `SceneError` if it is not destructible."""
        piece = self._app.try_component(entity, Piece)
        if piece is None or piece.source not in self._breakables:
            raise SceneError(f"entity '{self._app.path(entity)}' is not destructible")
        return piece
