"""Reads, writes and checks asset files.

A file is numpy's `.npz`, with the arrays by name and a JSON header. Nothing in it is pickled.
"""

import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from ...psr import Plain
from ...psr.errors import reason_of
from ...psr.files import replacing
from ..geometry import Ints, Polygons
from .errors import FractureError

FORMAT = 1
MAX_BYTES = 2**30
"""A file may unpack to at most this many bytes."""
_LARGEST = 1e12
"""No number in an array may be larger than this."""
_TABLES = ("polygons", "chunks", "bonds")
_COLUMNS: dict[str, tuple[type, tuple[int, ...]]] = {
    **dict.fromkeys(("parent", "material", "a", "b", "ring_starts", "starts"), (np.int64, ())),
    **dict.fromkeys(("support", "on_edge"), (np.bool_, ())),
    **dict.fromkeys(("points", "centroid", "normal"), (np.float64, (2,))),
    "length": (np.float64, ()),
}
"""This gives each array's type, and the shape of one of its rows."""


def write(path: Path, data: Plain) -> None:
    """Writes an asset's plain data to a file. Raises `FractureError`."""
    header = {"shardkit_asset": FORMAT, "joints": data["joints"], "materials": data["materials"]}
    arrays = {f"{table}.{name}": array for table in _TABLES for name, array in data[table].items()}
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    try:
        with replacing(path) as file:
            np.savez_compressed(file, **arrays)
    except (OSError, ValueError) as error:
        raise FractureError(f"{path}: cannot write the file: {reason_of(error)}") from None


def read(path: Path) -> Plain:
    """Returns the plain data in a file, with its arrays not yet checked. Raises `FractureError`."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise FractureError(f"it unpacks to more than the limit of {MAX_BYTES >> 20} MB")
            arrays = {
                name.removesuffix(".npy"): _read_array(archive, name) for name in archive.namelist()
            }
        data = json.loads(arrays.pop("header").tobytes())
        version = int(data["shardkit_asset"])
        for key, array in arrays.items():
            table, _, name = key.partition(".")
            if table in _TABLES:
                data.setdefault(table, {})[name] = array
    except FractureError:
        raise
    except OSError as error:
        raise FractureError(f"cannot read the file: {reason_of(error)}") from None
    except Exception:  # from zipfile, zlib, json or numpy, whichever met the damage
        raise FractureError("it is not a shardkit asset, or it is damaged") from None
    if version > FORMAT:
        raise FractureError(f"it has format {version}, and this shardkit reads up to {FORMAT}")
    return data


def _read_array(archive: zipfile.ZipFile, name: str) -> NDArray[Any]:
    with archive.open(name) as member:
        return np.lib.format.read_array(member, allow_pickle=False)


def checked_columns(columns: Plain, count: int | None = None) -> dict[str, Any]:
    """Returns a table's arrays by name, once they have been checked.

    Raises `ValueError` unless each has its type, only finite values, and `count` rows if given.
    """
    for name, array in columns.items():
        dtype, row_shape = _COLUMNS[name]
        is_proper = (
            array.dtype == dtype
            and array.ndim > 0
            and array.shape[1:] == row_shape
            and count in (None, len(array))
            and (np.abs(array) <= _LARGEST).all()
        )
        if not is_proper:
            raise ValueError(f"the array '{name}' has the wrong type, size or values")
    return dict(columns)


def checked_polygons(columns: Plain) -> Polygons:
    """Returns the polygons in some arrays. Raises `ValueError` unless the arrays fit together."""
    polygons = Polygons(**checked_columns(columns))
    _check_starts(polygons.ring_starts, total=len(polygons.points), least=3)
    _check_starts(polygons.starts, total=len(polygons.ring_starts) - 1, least=1)
    return polygons


def _check_starts(starts: Ints, total: int, least: int) -> None:
    """Checks that `starts` divides `total` items into runs of at least `least`."""
    if len(starts) < 2 or starts[0] != 0 or starts[-1] != total or np.diff(starts).min() < least:
        raise ValueError("its polygons do not add up")


def check_geometry(polygons: Polygons) -> None:
    """Raises `FractureError` for a polygon that crosses itself, on which a cut would fail."""
    invalid = np.flatnonzero(~shapely.is_valid(polygons.geometries(range(len(polygons)))))
    if len(invalid):
        raise FractureError(f"chunk {invalid[0]} crosses itself")
