"""Edits one value of a file, as a person or a tool might."""

import json
import math
import zipfile

import numpy as np

from shardkit.psr.packing import Packed, join_arrays, pack, split_arrays, unpack

JUNK = (None, -1, 0, 3, 2.5, 1e300, math.nan, math.inf, "x", "7", "", [], {}, [[1]], True, 10**30)


def spoil(data, chance, skipped=()):
    """Walks down at random, so that small and large parts are hit alike. Returns what it did."""
    path, holder = [], data
    while True:
        keys = (
            [key for key in holder if key not in skipped]
            if isinstance(holder, dict)
            else range(len(holder))
        )
        path.append(key := chance.choice(keys))
        value = holder[key]
        if isinstance(value, dict | list) and value and chance.random() < 0.93:
            holder = value
        elif isinstance(value, np.ndarray) and value.size and chance.random() < 0.8:
            holder[key] = _spoiled_array(value, chance)
            return f"{path}: an array's value or form"
        elif chance.random() < 0.12:
            del holder[key]
            return f"{path} deleted"
        else:
            holder[key] = chance.choice(JUNK)
            return f"{path} = {holder[key]!r}"


def _spoiled_array(array, chance):
    if chance.random() < 0.25:
        return chance.choice((array[1:], array.astype(float), array.astype(int), array.ravel()))
    array = array.copy()
    junk = (0, -1, 1, 5, 100) if array.dtype.kind != "f" else (0, -1, 77, 1e30, math.nan, math.inf)
    array.flat[chance.randrange(array.size)] = np.array(chance.choice(junk)).astype(array.dtype)
    return array


def spoil_archive(source, target, part, chance, skipped=()):
    """One of the parts of a checkpoint or a recording, with its arrays."""
    with zipfile.ZipFile(source) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    marker = json.loads(members["header.json"])["parts"][part]["marker"]
    arrays = split_arrays(json.loads(members[f"{part}.arrays.json"]), members[f"{part}.bin"])
    data = unpack(Packed(members[f"{part}.json"].decode(), marker, arrays))
    with np.errstate(invalid="ignore", over="ignore"):
        done = spoil(data, chance, skipped)
    text, _, arrays = pack(data)
    index, raw = join_arrays(arrays)
    members |= {f"{part}.json": text, f"{part}.arrays.json": json.dumps(index), f"{part}.bin": raw}
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return done
