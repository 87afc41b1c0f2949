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
from ...psr import Plain
from ...psr.errors import printable
from ...psr.plain import is_same

_PRIME = 2**31 - 1
_BUCKETS = 8
_POSE_FIELDS = {
    "transform.position": [0, 1],
    "transform.angle": [2],
    "body.velocity": [3, 4],
    "body.angular_velocity": [5],
}
_UNCOMPARED = ("poses", "input")
"""The first is summed on its own, and the second is dictated."""

Sums = dict[tuple[str, int], tuple[int, int]]
"""By field and bucket."""


@dataclass(frozen=True)
class Difference:
    """Where a replay first left the run that was recorded."""

    tick: int
    position: int
    """In ticks from the recording's start, which a restore does not turn back."""
    fields: tuple[str, ...]
    """Paths as for `get`, with `*` for several entities; or the name of a plugin's state."""

    def __str__(self) -> str:
        more = f" and {len(self.fields) - 4} more" * (len(self.fields) > 4)
        place = f" ({self.position} ticks in)" * (self.position != self.tick)
        return printable(f"tick {self.tick}{place} differs in {', '.join(self.fields[:4])}{more}")


def _summary(array: Any) -> object:
    return zlib.crc32(array.tobytes()) if isinstance(array, np.ndarray) else array.item()


_text_of = json.JSONEncoder(sort_keys=True, default=_summary).encode


def _hash(value: Plain) -> int:
    return zlib.crc32(_text_of(value).encode())


def _owners(data: Plain) -> Iterator[tuple[tuple[int, str], dict[str, Plain]]]:
    """By entity, or 0 for the world, and by name: all that has fields."""
    for entity, name, parent, tags, _ in data["entities"]:
        yield (entity, "entity"), {"name": name, "parent": parent, "tags": tags}
    for name, column in data["components"].items():
        for entity, fields in zip(column["entities"], column["values"], strict=True):
            yield (entity, name), fields
    for entity, name, _, fields in data["repositories"]:
        yield (entity or 0, name), fields
    for subsystem in data["subsystems"]:
        entity, scope = subsystem["entity"], subsystem["name"]
        yield (entity, scope), {"enabled": subsystem["enabled"]}
        for part in subsystem["parts"]:
            ports = {name: port["value"] for name, port in part["ports"].items()}
            yield (entity, f"{scope}/{part['name']}"), part["fields"] | ports
            for field, (_, fields) in part["created"].items():
                yield (entity, f"{scope}/{part['repository_names'][field]}"), fields
    yield (0, "world"), {"links": data["links"], "next_entity": data["next_entity"]}
    for name, store in data["stores"].items():
        if name not in _UNCOMPARED:
            yield (0, name), store if isinstance(store, dict) else {"state": store}


class RecordedPrints:
    """Rows of a field, a bucket and its two sums, for each that changed in a tick."""

    def __init__(self, fields: list[str], rows: NDArray[np.uint32], is_old: bool) -> None:
        self._fields, self._rows = fields, rows
        self._known = set(fields) if is_old else None
        self._sums: Sums = {}
        self._read = 0

    def covers(self, field: str) -> bool:
        """A field that an older version did not have cannot differ from it."""
        return self._known is None or field in self._known

    def sums_after(self, end: int) -> Sums:
        if end < self._read:
            self._sums, self._read = {}, 0
        for field, bucket, plain, weighted in self._rows[self._read : end].tolist():
            self._sums[self._fields[field], bucket] = plain, weighted
        self._read = end
        return self._sums


class Fingerprinter:
    """Hashes only what has changed since it last looked."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._seen: dict[tuple[int, str], tuple[Plain, dict[str, int]]] = {}
        self._sums: Sums = {}

    def take(self) -> Sums:
        data = self._app.snapshot().data
        before, self._seen = self._seen, {}
        for key, fields in _owners(data):
            old, hashes = before.pop(key, (None, {}))
            if not is_same(old, fields):
                self._count(key, hashes, -1)
                hashes = {name: _hash(value) for name, value in fields.items()}
                self._count(key, hashes, 1)
            self._seen[key] = fields, hashes
        for key, (_, hashes) in before.items():
            self._count(key, hashes, -1)
        return self._sums | dict(_pose_sums(**data["stores"]["poses"]))

    def _count(self, key: tuple[int, str], hashes: dict[str, int], sign: int) -> None:
        entity, owner = key
        for name, value in hashes.items():
            place = f"{owner}.{name}", entity % _BUCKETS
            plain, weighted = self._sums.get(place, (0, 0))
            plain, weighted = plain + sign * value, weighted + sign * value * entity
            self._sums[place] = plain % _PRIME, weighted % _PRIME

    def differing(self, prints: RecordedPrints, end: int) -> tuple[str, ...]:
        """Of the world as it is now, from the recorded one after the rows up to `end`."""
        recorded = prints.sums_after(end)
        ours = {place: own for place, own in self.take().items() if prints.covers(place[0])}
        found: dict[str, None] = {}
        for place in sorted(ours.keys() | recorded.keys(), key=_likeliest_cause_first):
            (a, b), (c, d) = ours.get(place, (0, 0)), recorded.get(place, (0, 0))
            if (a, b) != (c, d):
                entity = (b - d) * pow(a - c, _PRIME - 2, _PRIME) % _PRIME if a != c else -1
                found[self._label(entity, place[1]) + place[0]] = None
        return tuple(found)

    def _label(self, entity: int, bucket: int) -> str:
        world = core_of(self._app).current.world
        if entity % _BUCKETS != bucket or not 0 <= entity < world.next_id + 1000:
            return "*/"
        return f"{world.label(entity)}/" if entity else ""


def _likeliest_cause_first(place: tuple[str, int]) -> tuple[bool, str, int]:
    return place[0] in _POSE_FIELDS, *place


def _pose_sums(
    entities: NDArray[np.int64], world: NDArray[np.float64], local: object
) -> Iterator[tuple[tuple[str, int], tuple[int, int]]]:
    words = ((world + 0.0).view(np.uint64) % np.uint64(_PRIME)).astype(np.int64)
    buckets = entities % _BUCKETS
    for name, columns in _POSE_FIELDS.items():
        hashes = words[:, columns] @ (1, 48_271)[: len(columns)] % _PRIME
        plain, weighted = (
            np.bincount(buckets, each, _BUCKETS).astype(np.int64) % _PRIME
            for each in (hashes, hashes * (entities % _PRIME) % _PRIME)
        )
        for bucket, sums in enumerate(zip(plain.tolist(), weighted.tolist(), strict=True)):
            yield (name, bucket), sums
