"""A few numbers a tick that tell which field of which entity differs between two runs.

Entities fall into buckets by id. Each field has two sums in each bucket: of its values' hashes,
and of those times the ids. Where one entity differs, the ratio of the two differences is its id.
"""

import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...ecs import App
from ...ecs.app import core_of
from ...ecs.state import WORLD_ROW
from ...psr import Plain
from ...psr.errors import printable
from ...psr.plain import is_same

_PRIME = 2**31 - 1
"""All sums are modulo this. Since it is prime, one difference can be divided by another."""
_BUCKETS = 8
_POSE_COLUMNS = {
    "transform.position": [0, 1],
    "transform.angle": [2],
    "body.velocity": [3, 4],
    "body.angular_velocity": [5],
}
_AXIS_WEIGHTS = (1, 48_271)
"""The x and the y of a vector are multiplied by these, so that swapping them changes its hash."""
_UNCOMPARED_STORES = ("poses", "input")
"""The poses are summed on their own, and the input is imposed on a replay."""
_SPARE_IDS = 1000
"""The recorded run may have spawned more than the replay, so ids this far ahead are believed."""
_FIELDS_SHOWN = 4

Sums = dict[tuple[str, int], tuple[int, int]]
"""The plain sum and the weighted sum, by field and bucket."""
_OwnerKey = tuple[int, str]
"""An entity, or `WORLD_ROW`, and the name of something of its that has fields."""


@dataclass(frozen=True)
class Difference:
    """Where a replay first left the run that was recorded."""

    tick: int
    """The engine's tick after which the two differ."""
    position: int
    """The number of ticks from the recording's start, which a restore does not turn back."""
    fields: tuple[str, ...]
    """What differs: paths as for `get`, with `*` for several entities, or a plugin's state."""

    def __str__(self) -> str:
        text = f"tick {self.tick}"
        if self.position != self.tick:
            text += f" ({self.position} ticks in)"
        text += f" differs in {', '.join(self.fields[:_FIELDS_SHOWN])}"
        if len(self.fields) > _FIELDS_SHOWN:
            text += f" and {len(self.fields) - _FIELDS_SHOWN} more"
        return printable(text)


def _numpy_as_json(value: Any) -> object:
    return zlib.crc32(value.tobytes()) if isinstance(value, np.ndarray) else value.item()


_to_json = json.JSONEncoder(sort_keys=True, default=_numpy_as_json).encode


def _hash(value: Plain) -> int:
    return zlib.crc32(_to_json(value).encode())


def _owners(data: Plain) -> Iterator[tuple[_OwnerKey, dict[str, Plain]]]:
    """Yields everything in a snapshot that has fields, with those fields."""
    for entity, name, parent, tags, _ in data["entities"]:
        yield (entity, "entity"), {"name": name, "parent": parent, "tags": tags}
    for name, column in data["components"].items():
        for entity, fields in zip(column["entities"], column["values"], strict=True):
            yield (entity, name), fields
    for entity, name, _, fields in data["repositories"]:
        yield (entity or WORLD_ROW, name), fields
    for subsystem in data["subsystems"]:
        entity = subsystem["entity"]
        scope = subsystem["name"]
        yield (entity, scope), {"enabled": subsystem["enabled"]}
        for part in subsystem["parts"]:
            ports = {name: port["value"] for name, port in part["ports"].items()}
            yield (entity, f"{scope}/{part['name']}"), part["fields"] | ports
            for field, (_, fields) in part["created"].items():
                yield (entity, f"{scope}/{part['repository_names'][field]}"), fields
    yield (WORLD_ROW, "world"), {"links": data["links"], "next_entity": data["next_entity"]}
    for name, store in data["stores"].items():
        if name not in _UNCOMPARED_STORES:
            yield (WORLD_ROW, name), store if isinstance(store, dict) else {"state": store}


class RecordedPrints:
    """Reads a recording's fingerprints.

    They are rows of a field's number, a bucket and its two sums, for each that changed in a tick.
    """

    def __init__(self, fields: list[str], rows: NDArray[np.uint32], is_old: bool) -> None:
        self._fields = fields
        self._rows = rows
        self._known_fields = set(fields) if is_old else None
        self._sums: Sums = {}
        self._rows_read = 0

    def covers(self, field: str) -> bool:
        """Returns whether a field can be compared, which one that an old recording lacks cannot."""
        return self._known_fields is None or field in self._known_fields

    def sums_after(self, end: int) -> Sums:
        """Returns the sums as the rows before `end` leave them."""
        if end < self._rows_read:
            self._sums = {}
            self._rows_read = 0
        for field, bucket, plain, weighted in self._rows[self._rows_read : end].tolist():
            self._sums[self._fields[field], bucket] = plain, weighted
        self._rows_read = end
        return self._sums


class Fingerprinter:
    """Takes the fingerprints of an app. It hashes only what has changed since the last time."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._seen: dict[_OwnerKey, tuple[Plain, dict[str, int]]] = {}
        """Each owner's fields as they last were, and their hashes."""
        self._sums: Sums = {}

    def take(self) -> Sums:
        """Returns the sums of the world as it is. Raises `CheckpointError` as a snapshot does."""
        data = self._app.snapshot().data
        not_seen_again = self._seen
        self._seen = {}
        for key, fields in _owners(data):
            old_fields, hashes = not_seen_again.pop(key, (None, {}))
            if not is_same(old_fields, fields):
                self._add_to_sums(key, hashes, -1)
                hashes = {name: _hash(value) for name, value in fields.items()}
                self._add_to_sums(key, hashes, 1)
            self._seen[key] = fields, hashes
        for key, (_, hashes) in not_seen_again.items():
            self._add_to_sums(key, hashes, -1)
        poses = data["stores"]["poses"]
        return self._sums | _pose_sums(poses["entities"], poses["world"])

    def _add_to_sums(self, key: _OwnerKey, hashes: dict[str, int], sign: int) -> None:
        entity, owner = key
        for name, value in hashes.items():
            place = f"{owner}.{name}", entity % _BUCKETS
            plain, weighted = self._sums.get(place, (0, 0))
            plain += sign * value
            weighted += sign * value * entity
            self._sums[place] = plain % _PRIME, weighted % _PRIME

    def differing(self, prints: RecordedPrints, end: int) -> tuple[str, ...]:
        """Returns the paths at which the world differs from the prints in the rows before `end`."""
        recorded = prints.sums_after(end)
        present = {place: sums for place, sums in self.take().items() if prints.covers(place[0])}
        paths = []
        for place in sorted(present.keys() | recorded.keys(), key=_likeliest_cause_first):
            present_sums = present.get(place, (0, 0))
            recorded_sums = recorded.get(place, (0, 0))
            if present_sums != recorded_sums:
                field, bucket = place
                entity = _differing_entity(present_sums, recorded_sums)
                paths.append(self._path_prefix(entity, bucket) + field)
        return tuple(dict.fromkeys(paths))

    def _path_prefix(self, entity: int | None, bucket: int) -> str:
        """Returns an entity's path and a slash, or `*/` if the id shows that several differ."""
        world = core_of(self._app).current.world
        if entity is None or entity % _BUCKETS != bucket or entity >= world.next_id + _SPARE_IDS:
            return "*/"
        return "" if entity == WORLD_ROW else f"{world.label(entity)}/"


def _differing_entity(present: tuple[int, int], recorded: tuple[int, int]) -> int | None:
    """Returns the id of the entity that makes two pairs of sums differ, supposing only one does."""
    plain = present[0] - recorded[0]
    weighted = present[1] - recorded[1]
    if plain == 0:
        return None
    inverse = pow(plain, _PRIME - 2, _PRIME)  # by Fermat's little theorem
    return weighted * inverse % _PRIME


def _likeliest_cause_first(place: tuple[str, int]) -> tuple[bool, str, int]:
    """Sorts poses last, since a difference in them usually follows from another."""
    field, bucket = place
    return field in _POSE_COLUMNS, field, bucket


def _pose_sums(entities: NDArray[np.int64], poses: NDArray[np.float64]) -> Sums:
    bits = (poses + 0.0).view(np.uint64)  # adding zero turns -0.0 into 0.0
    residues = (bits % np.uint64(_PRIME)).astype(np.int64)
    buckets = entities % _BUCKETS

    def sum_by_bucket(values: NDArray[np.int64]) -> list[int]:
        totals = np.bincount(buckets, values, _BUCKETS).astype(np.int64) % _PRIME
        return list(totals.tolist())

    sums: Sums = {}
    for field, columns in _POSE_COLUMNS.items():
        hashes = (residues[:, columns] @ _AXIS_WEIGHTS[: len(columns)]) % _PRIME
        plain = sum_by_bucket(hashes)
        weighted = sum_by_bucket(hashes * (entities % _PRIME) % _PRIME)
        for bucket in range(_BUCKETS):
            sums[field, bucket] = plain[bucket], weighted[bucket]
    return sums
