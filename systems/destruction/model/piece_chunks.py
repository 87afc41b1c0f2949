"""A piece's chunks as arrays, for a plugin that spreads something over them."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ....ecs import App
from ....psr import SceneError
from ....psr.errors import within
from ...fracture import WORLD, ActorGraph, Family
from ...geometry import Floats, Ints
from ...images import COLOR_KIND
from ...materials import Material
from .breakable import Breakable
from .destructible import Piece
from .frames import asset_to_world, placed

TINT = "shardkit_tint"
"""Each chunk's tint is kept among its values under this name, packed into one number."""


class PieceChunks:
    """The chunks of one piece, as they are now. Each array has a row for each chunk.

    The rows change when the piece does, so ask `Destruction.chunks` again in each tick.
    """

    def __init__(self, app: App, breakable: Breakable, entity: int) -> None:
        self._app = app
        self._breakable = breakable
        self._entity = entity
        self._actor = breakable.actor_of(app.component(entity, Piece))
        self._numbers = np.sort(self._actor.chunk_array)

    def __len__(self) -> int:
        return len(self._numbers)

    @cached_property
    def positions(self) -> Floats:
        """Each row has the x and the y of a chunk's middle, in the world."""
        local = self._breakable.family.chunks.centroid[self._numbers]
        return asset_to_world(self._app, self._entity).of_rows(local)

    @property
    def areas(self) -> Floats:
        """These are the chunks' areas."""
        return self._breakable.family.chunks.area[self._numbers]

    @cached_property
    def materials(self) -> list[Material]:
        """These are the chunks' materials, with any fields that plugins have added."""
        indices = self._breakable.family.chunks.material[self._numbers].tolist()
        return [self._breakable.materials[index] for index in indices]

    def material_values(self, field: str) -> Floats:
        """Returns a field of each chunk's material, which must be a number, or None for 0."""
        values = [getattr(material, field) or 0.0 for material in self._breakable.materials]
        return np.array(values, float)[self._breakable.family.chunks.material[self._numbers]]

    @cached_property
    def radii(self) -> Floats:
        """No point of each chunk is farther than this from its middle."""
        table = self._breakable.family.chunks
        corners = table.bounds[self._numbers].reshape(-1, 2, 2)
        across, down = abs(corners - table.centroid[self._numbers, None]).max(axis=1).T
        return np.asarray(np.hypot(across, down))

    def shapes(self, rows: Ints) -> Any:
        """Returns an array with the shapely polygon of each of some chunks, in the world."""
        local = self._breakable.family.structure.shapes(self._numbers[rows])
        return placed(local, asset_to_world(self._app, self._entity))

    @property
    def tints(self) -> Ints:
        """Each row has the red, green, blue and alpha that `Destruction.tint` has laid on."""
        packed = self.values(TINT).clip(0, 2**32 - 1).astype(np.int64)
        return np.asarray(packed[:, None] >> np.array([16, 8, 0, 24]) & 255)

    @cached_property
    def neighbours(self) -> Ints:
        """Each bond that still joins two chunks is a row here, with those chunks' indices."""
        bonds = self._breakable.family.bonds
        intact = ActorGraph(self._actor).intact_bonds()
        between_chunks = intact[bonds.b[intact] != WORLD]
        ends = np.column_stack([bonds.a[between_chunks], bonds.b[between_chunks]])
        return self._numbers.searchsorted(ends)

    def values(self, name: str) -> Floats:
        """Returns a copy of what `Destruction.set_chunk_values` has stored. It is 0 at first."""
        return self._breakable.family.values(name, self._numbers)


def numbers_of(chunks: PieceChunks) -> Ints:
    """Returns the family's number for the chunk of each row."""
    return chunks._numbers


def one_for_each(chunks: PieceChunks, given: ArrayLike, name: str, *shape: int) -> Floats:
    """Returns a row of numbers for each chunk, from that many or from one. Raises `SceneError`."""
    try:
        numbers = np.asarray(given, float)
    except (TypeError, ValueError, OverflowError):
        raise SceneError(f"{name}: expected numbers") from None
    if numbers.shape not in (shape, (len(chunks), *shape)):
        one = f"one row of {shape[0]} numbers" if shape else "one value"
        wanted = f"{one}, or one for each of the piece's {len(chunks)} chunks"
        raise SceneError(f"{name}: expected {wanted}, got the shape {numbers.shape}")
    rows = np.broadcast_to(numbers, (len(chunks), *shape))
    if not np.isfinite(rows).all():
        raise SceneError(f"{name}: every number must be finite")
    return rows


def packed_tints(chunks: PieceChunks, colors: ArrayLike) -> Floats:
    """Returns one number for each chunk's colour. No tint at all is 0. Raises `SceneError`."""
    is_opaque = isinstance(colors, tuple | list) and len(colors) == 3 and np.isscalar(colors[0])
    if is_opaque or isinstance(colors, str):
        with within("colors"):
            colors = COLOR_KIND.parse(colors)
    rows = one_for_each(chunks, colors, "colors", 4)
    if rows.min() < 0 or rows.max() > 255:
        raise SceneError("colors: every number must be from 0 to 255")
    red, green, blue, alpha = rows.round().astype(np.uint32).T
    return np.where(alpha > 0, alpha << 24 | red << 16 | green << 8 | blue, 0).astype(float)


def tints_of(family: Family, chunks: Ints) -> NDArray[np.uint32] | None:
    """Returns each chunk's tint as ARGB, and 0 for chunk -1, or None if the family has none."""
    if TINT not in family.value_names:
        return None
    tints = np.clip(family.values(TINT, chunks), 0, 2**32 - 1)
    return np.where(chunks < 0, 0, tints).astype(np.uint32)
