"""An asset: the immutable description of a breakable thing, shared by all its instances."""

import functools
import os
import weakref
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
import shapely

from ...psr import Plain
from ...psr.plain import digest
from ..geometry import MAX_COORDINATE, Geometry, GeometryError, Polygons, Ring, checked, polygon
from . import asset_file, hierarchy
from .bonds import check_ends, edge_bonds, listed_bonds
from .errors import FractureError, ReleasedError
from .partition import component_labels
from .structure import Structure, measure_chunks
from .tables import WORLD, Bonds, Chunks

if TYPE_CHECKING:
    from .family import Family

MAX_CHUNKS = 1_000_000
_AREA_TYPES = (shapely.GeometryType.POLYGON, shapely.GeometryType.MULTIPOLYGON)


class InternalJoint(NamedTuple):
    """Keeps two support chunks of one asset jointed at `point` once they come apart."""

    a: int
    b: int
    point: tuple[float, float]
    type: str = "pivot"
    """This says what the physics should make of it. The toolkit does not read it."""


def as_polygons(shapes: Any) -> Polygons:
    """Returns checked polygons, from shapely geometry or from lists of points.

    Raises `GeometryError`, naming the chunk, or `FractureError` if there are too many.
    """
    if len(shapes) > MAX_CHUNKS:
        raise FractureError(f"{len(shapes):,} chunks are more than the limit of {MAX_CHUNKS:,}")
    geometries = _convert_in_bulk(shapes)
    is_proper = shapely.is_valid(geometries) & (shapely.area(geometries) > 0)
    for index in np.flatnonzero(~is_proper):
        shape = shapes[index]
        try:
            geometries[index] = (
                checked(shape) if isinstance(shape, shapely.Geometry) else polygon(shape)
            )
        except GeometryError as error:
            raise GeometryError(f"chunk {index}: {error}") from None
    return Polygons.from_geometries(geometries)


def _convert_in_bulk(shapes: Any) -> Any:
    """Returns the shapes as shapely geometry, with None for each that needs a closer look."""
    geometries = np.empty(len(shapes), object)
    try:
        if isinstance(shapes[0], shapely.Geometry):
            geometries[:] = [
                shape if isinstance(shape, shapely.Geometry) else None for shape in shapes
            ]
            geometries[~np.isin(shapely.get_type_id(geometries), _AREA_TYPES)] = None
            return geometries
        counts = [len(shape) for shape in shapes]
        points = np.concatenate(shapes, dtype=float)
        if min(counts) >= 3 and points.shape[1:] == (2,) and np.abs(points).max() <= MAX_COORDINATE:
            owners = np.repeat(np.arange(len(shapes)), counts)
            return shapely.polygons(shapely.linearrings(points, indices=owners))
    except (TypeError, ValueError, IndexError, shapely.errors.GEOSException):
        pass
    return geometries


class Asset:
    """The immutable description of a breakable thing, which all its families share.

    It holds a forest of chunks, the bonds between its support chunks, and internal joints. Once it
    is released, reading its chunks or bonds raises `ReleasedError`.
    """

    def __init__(
        self,
        polygons: Polygons,
        chunks: Chunks,
        bonds: Bonds,
        joints: Iterable[InternalJoint] = (),
        materials: Iterable[str] = ("",),
    ) -> None:
        """Takes tables that have been checked. Use `from_polygons`, `build_asset` or `load`."""
        self.joints = tuple(joints)
        self.materials = tuple(materials)
        """`chunks.material` indexes these names. A name is empty where none was given."""
        for index, (a, b, point, _) in enumerate(self.joints):
            ends_exist = all(0 <= end < len(chunks) and chunks.support[end] for end in (a, b))
            if a == b or not ends_exist or not (np.abs(point) <= MAX_COORDINATE).all():
                raise FractureError(f"joint {index} needs two support chunks and a finite point")
        for table in (vars(polygons), chunks.columns(), bonds.columns()):
            for array in table.values():
                array.flags.writeable = False
        self._structure: Structure | None = Structure(polygons, chunks, bonds, self.materials)
        self._families: weakref.WeakSet[Family] = weakref.WeakSet()
        self._support = np.flatnonzero(chunks.support)
        self._anchors = int((bonds.b == WORLD).sum())
        labels = component_labels(self._support, len(chunks), bonds.a, bonds.b)[:-1]
        self._connected = bool((labels == labels[0]).all())
        """This is true if bonds, counting those to the world, join all the support chunks."""

    @classmethod
    def from_polygons(
        cls,
        polygons: Any,
        bonds: Iterable[Sequence[Any]] | None = None,
        *,
        parents: Sequence[int] | None = None,
        support: Iterable[int] | None = None,
        anchors: Iterable[int] = (),
        joints: Iterable[Sequence[Any]] = (),
        materials: Sequence[str] | None = None,
    ) -> Self:
        """Returns an asset with a chunk for each polygon: shapely's, or points in either winding.

        `bonds` are pairs of chunks or `Bond`s; left out, they come from shared edges. `anchors` are
        chunks to bond to the world as well. `parents` has -1 for a root, and `support` lists the
        support chunks, by default the leaves. Raises `FractureError` or `GeometryError`.
        """
        shapes = as_polygons(polygons if isinstance(polygons, np.ndarray) else list(polygons))
        count = len(shapes)
        if not count:
            raise FractureError("an asset needs at least one polygon")
        parent = np.array([-1] * count if parents is None else parents, np.int64)
        names, material = np.unique(
            [""] * count if materials is None else materials, return_inverse=True
        )
        if len(parent) != count or len(material) != count:
            raise FractureError(f"parents and materials need one entry for each of {count} chunks")
        is_support = hierarchy.leaves(parent)
        if support is not None:
            is_support = np.isin(np.arange(count), list(support))
        hierarchy.check_forest(parent, is_support)
        chunks = measure_chunks(shapes, parent, is_support, material.astype(np.int64))
        world_bonds = [(chunk, WORLD) for chunk in anchors]
        if bonds is None:
            bond_table = edge_bonds(shapes, np.flatnonzero(is_support))
            if world_bonds:
                bond_table = bond_table._followed_by(listed_bonds(shapes, chunks, world_bonds))
        else:
            bond_table = listed_bonds(shapes, chunks, [*bonds, *world_bonds])
        internal_joints = [
            InternalJoint(int(a), int(b), (float(point[0]), float(point[1])), *rest)
            for a, b, point, *rest in joints
        ]
        return cls(shapes, chunks, bond_table, internal_joints, names.tolist())

    @property
    def structure(self) -> Structure:
        """Returns its polygons, chunks and bonds. Raises `ReleasedError` once it is released."""
        if self._structure is None:
            raise ReleasedError("this asset has been released")
        return self._structure

    @property
    def chunks(self) -> Chunks:
        """Returns the table of its chunks."""
        return self.structure.chunks

    @property
    def bonds(self) -> Bonds:
        """Returns the table of its bonds."""
        return self.structure.bonds

    @property
    def released(self) -> bool:
        """Returns True after `release`."""
        return self._structure is None

    @functools.cached_property
    def id(self) -> str:
        """Returns a digest of its contents, which is the same in any process and after loading."""
        return digest(self.to_data())[:16]

    @functools.cached_property
    def bounds(self) -> tuple[float, float, float, float]:
        """Returns the least x and y of its chunks, and then the greatest."""
        boxes = self.chunks.bounds
        return (*boxes[:, :2].min(axis=0).tolist(), *boxes[:, 2:].max(axis=0).tolist())

    @functools.cached_property
    def _support_counts(self) -> Counter[int]:
        return hierarchy.support_counts(self.chunks.parent, self.chunks.support)

    def polygon(self, chunk: int) -> Geometry:
        """Returns a chunk's outline, as shapely geometry."""
        return self.structure.polygons.geometry(chunk)

    def convex_parts(self, chunk: int) -> list[Ring]:
        """Returns convex polygons that tile a chunk, for a physics engine."""
        return self.structure.convex_parts(chunk)

    def release(self) -> None:
        """Ends the asset, and all its families."""
        for family in list(self._families):
            if not family.released:
                family.release()
        self._structure = None

    def to_data(self) -> Plain:
        """Returns the asset as plain data, which shares its read-only arrays."""
        chunks = self.chunks
        return {
            "polygons": dict(vars(self.structure.polygons)),
            "chunks": {
                "parent": chunks.parent,
                "support": chunks.support,
                "material": chunks.material,
            },
            "bonds": self.bonds.columns(),
            "joints": [[a, b, list(point), kind] for a, b, point, kind in self.joints],
            "materials": list(self.materials),
        }

    @classmethod
    def from_data(cls, data: Plain) -> Self:
        """Returns the asset that `to_data` described. Raises `FractureError` for bad data."""
        try:
            polygons = asset_file.checked_polygons(data["polygons"])
            columns = asset_file.checked_columns(data["chunks"], len(polygons))
            chunks = measure_chunks(polygons, **columns)
            bonds = Bonds(**asset_file.checked_columns(data["bonds"], len(data["bonds"]["a"])))
            materials = [str(name) for name in data["materials"]]
            joints = [
                InternalJoint(int(a), int(b), (float(x), float(y)), str(kind))
                for a, b, (x, y), kind in data["joints"]
            ]
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
            raise FractureError(f"not an asset's data: {error}") from None
        if not (chunks.area > 0).all() or not np.isin(chunks.material, range(len(materials))).all():
            raise FractureError("not an asset's data: a chunk has no area or no material")
        if not (bonds.length > 0).all():
            raise FractureError("not an asset's data: a bond has no length")
        hierarchy.check_forest(chunks.parent, chunks.support)
        check_ends(bonds.a, bonds.b, chunks)
        return cls(polygons, chunks, bonds, joints, materials)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a `.npz` file of plain arrays. Raises `FractureError`."""
        asset_file.write(Path(path), self.to_data())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Returns the asset in a file from `save`. Raises `FractureError`, naming the file."""
        try:
            asset = cls.from_data(asset_file.read(Path(path)))
            asset_file.check_geometry(asset.structure.polygons)
            return asset
        except FractureError as error:
            raise FractureError(f"{path}: {error}") from None
