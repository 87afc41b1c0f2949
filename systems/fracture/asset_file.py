"""An asset on disk: numpy's `.npz`, with the arrays by name and a JSON header. Never pickle."""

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
from ..geometry import Polygons
from .errors import FractureError

FORMAT = 1
MAX_BYTES = 2**30
"""Unpacked."""
_LARGEST = 1e12
_TABLES = ("polygons", "chunks", "bonds")
_COLUMNS: dict[str, tuple[type, tuple[int, ...]]] = {
    **dict.fromkeys(("parent", "material", "a", "b", "ring_starts", "starts"), (np.int64, ())),
    **dict.fromkeys(("support", "on_edge"), (np.bool_, ())),
    **dict.fromkeys(("points", "centroid", "normal"), (np.float64, (2,))),
    "length": (np.float64, ()),
}


def write(path: Path, data: Plain) -> None:
    header = {"shardkit_asset": FORMAT, "joints": data["joints"], "materials": data["materials"]}
    arrays = {f"{table}.{name}": array for table in _TABLES for name, array in data[table].items()}
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    try:
        with replacing(path) as file:
            np.savez_compressed(file, **arrays)
    except (OSError, ValueError) as error:
        raise FractureError(f"{path}: cannot write the file: {reason_of(error)}") from None


def read(path: Path) -> Plain:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise FractureError(f"it unpacks to more than the limit of {MAX_BYTES >> 20} MB")
            arrays = {n.removesuffix(".npy"): _array(archive, n) for n in archive.namelist()}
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


def _array(archive: zipfile.ZipFile, name: str) -> NDArray[Any]:
    with archive.open(name) as member:
        return np.lib.format.read_array(member, allow_pickle=False)


def checked_columns(columns: Plain, count: int | None = None) -> dict[str, Any]:
    """Raises `ValueError` unless each has its type and `count` rows, all finite."""
    for name, array in columns.items():
        dtype, row = _COLUMNS[name]
        fits = array.dtype == dtype and array.ndim and array.shape[1:] == row
        if not fits or count not in (None, len(array)) or not (np.abs(array) <= _LARGEST).all():
            raise ValueError(f"the array '{name}' has the wrong type, size or values")
    return dict(columns)


def checked_polygons(columns: Plain) -> Polygons:
    polygons = Polygons(**checked_columns(columns))
    for starts, total, least in (
        (polygons.ring_starts, len(polygons.points), 3),
        (polygons.starts, len(polygons.ring_starts) - 1, 1),
    ):
        if len(starts) < 2 or starts[0] or starts[-1] != total or np.diff(starts).min() < least:
            raise ValueError("its polygons do not add up")
    return polygons


def check_geometry(polygons: Polygons) -> None:
    """Raises `FractureError` for one that crosses itself, on which a cut would fail."""
    invalid = np.flatnonzero(~shapely.is_valid(polygons.geometries(range(len(polygons)))))
    if len(invalid):
        raise FractureError(f"chunk {invalid[0]} crosses itself")
