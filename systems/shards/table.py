"""The store of all shards, as rows in arrays.

A row does not hold where its shard is. It holds how the shard moves at the tick at which its flight
begins, and the rest follows from that. That tick may be yet to come: until then the shard makes a
straight *approach* to where the flight begins. So a row changes only when its shard is about to
meet something, a mirror is sent only those rows, and a frame can ask for any moment between ticks.
"""

import enum
import hashlib
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...ecs import LARGEST, App
from ...psr import Plain, record_of
from ..geometry import Floats, Ints
from ..physics import Points
from .forms import MOST_CORNERS, Form, Forms
from .look import Look

NEVER = 2**53
"""A shard that stays has this as the tick at which it goes."""
_RESTING = -1
_FREE = -2
"""These two stand in the place of the tick at which a flight began."""
_SPARE = 1.2
"""The arrays grow to this many times the rows that are needed."""
_LEAST_DRAG = 1e-6
_LARGEST_NUMBER = 1e30
_LOOK = record_of(Look)


class Birth(enum.IntEnum):
    """The columns of the whole numbers that a shard is born with."""

    TICK = 0
    EXPIRES = 1
    LOOK = 2
    """This is the number of its `Look`."""
    ART = 3
    """This hash is the same for shards that are drawn alike."""


_ARRAYS: dict[str, tuple[type, tuple[int, ...]]] = {
    "motions": (np.float32, (6,)),
    "approaches": (np.float32, (3,)),
    "since": (np.int64, ()),
    "births": (np.int64, (len(Birth),)),
    "measures": (np.float32, (len(Form),)),
    "outlines": (np.int16, (MOST_CORNERS, 2)),
}
"""This has the type of each array, and the shape of one of its rows."""


class Motions(NamedTuple):
    """How some shards are moving at one moment. Angles are in radians."""

    places: Points
    velocities: Points
    angles: Floats
    spins: Floats

    def select(self, rows: Ints | NDArray[np.bool_]) -> "Motions":
        """Returns a copy of the motions of some of the shards."""
        return Motions(
            self.places[rows], self.velocities[rows], self.angles[rows], self.spins[rows]
        )


class Air(NamedTuple):
    """The settings that all flights follow from."""

    gravity_x: float = 0.0
    gravity_y: float = 0.0
    drag: float = 0.0
    dt: float = 1.0

    @classmethod
    def of(cls, app: App) -> "Air":
        """Returns that of a world's present settings."""
        settings = app.settings
        drag = -math.log(max(settings.damping, 1e-300))
        x, y = settings.gravity
        return cls(float(x), float(y), abs(drag), 1 / settings.tick_rate)

    @property
    def gravity(self) -> complex:
        """This is the acceleration of a shard in flight."""
        return complex(self.gravity_x, self.gravity_y)


class ShardTable:
    """Holds the shards. Each keeps its row, called its slot, until the table is mostly empty."""

    def __init__(self, app: App) -> None:
        self._app = app
        self.revision = 0
        """It goes up whenever a row changes."""
        self._decoded: dict[int, tuple[Plain, Look]] = {}
        """This has the looks that were last read, by the `id` of their data."""
        self.clear()

    def clear(self) -> None:
        """Removes every shard."""
        self.air = Air()
        self.stepped_to = 0
        """The running tick sets this once it has moved the shards."""
        self.looked_to = 0
        """The flights have been searched for hits up to the tick with this number."""
        self.is_restored = False
        """It is true until the ground under restored shards has been looked at."""
        self._arrays: dict[str, NDArray[Any]] = {
            name: np.zeros((0, *shape), dtype) for name, (dtype, shape) in _ARRAYS.items()
        }
        self._use_looks({})
        self._take_stock()

    def _use_looks(self, looks: dict[int, Look]) -> None:
        self.looks = looks
        self._numbers = {look.key: number for number, look in looks.items()}
        self._look_columns: dict[str, Floats] = {}
        self._has_drag = any(look.drag for look in looks.values())

    def _take_stock(self) -> None:
        """Works out which slots are in use, after shards have come or gone."""
        self.living: Ints = (self._arrays["since"] != _FREE).nonzero()[0]
        """These are the slots that hold a shard."""
        expires = self.births[self.living, Birth.EXPIRES]
        self.next_expiry = int(expires.min(initial=NEVER))
        """No shard goes before this tick."""
        longest_fade = max((look.fade for look in self.looks.values()), default=0.0)
        self.next_fade = self.next_expiry - longest_fade / self.air.dt
        """No shard begins to fade before this tick."""
        self._note_motions()

    def _note_motions(self) -> None:
        self.flying: Ints = (self._arrays["since"] >= 0).nonzero()[0]
        """These are the slots of the shards that are not at rest."""
        self.revision += 1

    @property
    def now(self) -> int:
        """The shards have been moved up to the start of this tick."""
        return max(self._app.tick, self.stepped_to)

    @property
    def is_still(self) -> bool:
        """It is true while no shard flies or fades."""
        return not len(self.flying) and self.now < self.next_fade

    @property
    def resting(self) -> Ints:
        """These are the slots of the shards that are at rest."""
        return np.flatnonzero(self._arrays["since"] == _RESTING)

    @property
    def just_begun(self) -> Ints:
        """These are the slots of the shards whose flights begin now, and were not foreseen."""
        slots: Ints = (self._arrays["since"] == self.now).nonzero()[0]
        return slots[~self._arrays["approaches"][slots].any(axis=1)] if len(slots) else slots

    @property
    def births(self) -> Ints:
        """This has a row for each slot, whose columns are those of `Birth`."""
        return self._arrays["births"]

    @property
    def forms(self) -> Forms:
        """This has the shape of the shard in each slot."""
        return Forms(self._arrays["measures"], self._arrays["outlines"])

    def look_values(self, field: str, slots: Ints) -> Floats:
        """Returns a field of each shard's `Look`, which must be a number."""
        if field not in self._look_columns:
            column = self._look_columns[field] = np.zeros(max(self.looks, default=0) + 1)
            column[list(self.looks)] = [getattr(look, field) for look in self.looks.values()]
        return self._look_columns[field].take(self.births[:, Birth.LOOK].take(slots))

    def starts(self, slots: Ints) -> Points:
        """Returns where the present flights of some shards began, or where they rest."""
        return np.asarray(self._arrays["motions"].view(np.complex64)[slots, 0], complex)

    def motions(self, slots: Ints, tick: float) -> Motions:
        """Returns how some shards are moving at a moment, if nothing is in their way until then."""
        since = self._arrays["since"].take(slots)
        seconds = (tick - since) * (since >= 0) * self.air.dt
        motions = self._in_flight(slots, np.maximum(seconds, 0))
        early = (seconds < 0).nonzero()[0]
        if len(early):
            x, y, spins = self._arrays["approaches"].take(slots.take(early), axis=0).T
            motions.velocities[early] = velocities = x + 1j * y
            motions.spins[early] = spins
            motions.places[early] += velocities * seconds.take(early)
            motions.angles[early] += spins * seconds.take(early)
        return motions

    def _in_flight(self, slots: Ints, seconds: Floats) -> Motions:
        """Returns how some shards are moving at some seconds after their flights begin."""
        start = self._arrays["motions"].take(slots, axis=0).astype(float)
        places, velocities, _ = start.view(complex).T.copy()
        angles, spins = start[:, 4:].T.copy()
        gravity = self.air.gravity
        if not (self.air.drag or self._has_drag):
            gained = gravity * seconds
            places = places + (velocities + gained / 2) * seconds
            return Motions(places, velocities + gained, angles + spins * seconds, spins)
        drags = np.maximum(self.look_values("drag", slots) + self.air.drag, _LEAST_DRAG)
        lost = -np.expm1(-drags * seconds)  # the share of its first speed that it has lost
        coasting = lost / drags  # the seconds that its way would have taken at that speed
        return Motions(
            places + velocities * coasting + gravity * ((seconds - coasting) / drags),
            velocities * (1 - lost) + gravity * coasting,
            angles + spins * coasting,
            spins * (1 - lost),
        )

    def _writable(self, name: str) -> NDArray[Any]:
        """Returns an array to change. One that `save` has handed out is copied first."""
        if not self._arrays[name].flags.writeable:
            self._arrays[name] = self._arrays[name].copy()
        return self._arrays[name]

    def set_motions(self, slots: Ints, motions: Motions) -> None:
        """Starts new flights now."""
        self._write_flights(slots, motions, self.now, 0.0)

    def set_coming_motions(
        self, slots: Ints, present: Motions, coming: Motions, ticks: Ints, rests: NDArray[np.bool_]
    ) -> None:
        """Starts flights some ticks from now, or stops the shards at once where `rests` is true."""
        seconds = ticks * self.air.dt
        velocities = (coming.places - present.places) / seconds
        approaches = np.empty((len(slots), 3))
        approaches[:, 0] = velocities.real
        approaches[:, 1] = velocities.imag
        approaches[:, 2] = (coming.angles - present.angles) / seconds
        since = np.where(rests, _RESTING, self.now + ticks)
        self._write_flights(slots, coming, since, approaches.clip(-LARGEST, LARGEST))

    def _write_flights(
        self, slots: Ints, motions: Motions, since: Ints | int, approaches: Floats | float
    ) -> None:
        rows = np.empty((len(slots), 3), complex)
        rows[:, 0] = motions.places
        rows[:, 1] = motions.velocities
        rows[:, 2] = motions.angles % math.tau + 1j * motions.spins
        self._writable("motions")[slots] = rows.view(float).clip(-LARGEST, LARGEST)
        self._writable("approaches")[slots] = approaches
        self._writable("since")[slots] = since
        self._note_motions()

    def follow_settings(self) -> bool:
        """Starts all flights anew if the settings have changed, and returns whether they had."""
        air = Air.of(self._app)
        if air == self.air:
            return False
        self.set_motions(self.flying, self.motions(self.flying, self.now))
        self.air = air
        self.looked_to = 0
        self._take_stock()
        return True

    def add(
        self,
        looks: list[Look],
        forms: Forms,
        motions: Motions,
        expires: Ints | int,
    ) -> Ints:
        """Adds a shard for each of `looks`, as far as `max_shards` allows, and returns their slots.

        The oldest make room.
        """
        most = self._app.settings.max_shards
        if len(looks) > most:
            first = np.arange(most)
            expires = np.broadcast_to(expires, len(looks))[first]
            looks, forms, motions = looks[:most], forms.select(first), motions.select(first)
        self.keep_newest(most - len(looks))
        if not len(self.living):
            self.air = Air.of(self._app)
            self.looked_to = 0
        slots = self._free_slots(len(looks))
        births = np.empty((len(looks), len(Birth)), np.int64)
        births[:, Birth.TICK] = self.now
        births[:, Birth.EXPIRES] = expires
        births[:, Birth.LOOK] = [self._number_of(look) for look in looks]
        births[:, Birth.ART] = _art_hashes(looks, forms)
        self._writable("births")[slots] = births
        self._writable("measures")[slots] = forms.measures
        self._writable("outlines")[slots] = forms.outlines
        self.set_motions(slots, motions)
        self._take_stock()
        return slots

    def _free_slots(self, count: int) -> Ints:
        size = len(self._arrays["since"])
        needed = len(self.living) + count
        if needed > size:
            for name, array in self._arrays.items():
                more = np.zeros((int(needed * _SPARE) - size, *array.shape[1:]), array.dtype)
                self._arrays[name] = np.concatenate([array, more])
            self._arrays["since"][size:] = _FREE
        return np.flatnonzero(self._arrays["since"] == _FREE)[:count]

    def _number_of(self, look: Look) -> int:
        if look.key not in self._numbers:
            number = min(set(range(len(self.looks) + 1)) - self.looks.keys())
            self._use_looks(self.looks | {number: look})
        return self._numbers[look.key]

    def remove(self, slots: Ints) -> None:
        """Removes some shards. The others may get new slots."""
        if not len(slots):
            return
        since = self._writable("since")
        since[slots] = _FREE
        living = (since != _FREE).nonzero()[0]
        used = (np.bincount(self.births[living, Birth.LOOK])).nonzero()[0].tolist()
        if len(used) < len(self.looks):
            self._use_looks({number: self.looks[number] for number in used})
        if 3 * len(living) < len(since):
            self._arrays = {name: array[living] for name, array in self._arrays.items()}
        self._take_stock()

    def keep_newest(self, count: int) -> None:
        """Removes the oldest shards, until at most `count` are left."""
        excess = len(self.living) - count
        if excess > 0:
            oldest_first = self.births[self.living, Birth.TICK].argsort(kind="stable")
            self.remove(self.living[oldest_first[:excess]])

    def save(self) -> Plain:
        """Returns all the shards as plain data. It shares the arrays until they next change."""
        if not len(self.living):
            return {}
        for array in self._arrays.values():
            array.flags.writeable = False
        looks = {str(number): _encoded(look) for number, look in sorted(self.looks.items())}
        # The tick makes news for a mirror, which would not know otherwise that time is passing.
        tick = 0 if self.is_still else self.now
        ticks = {"tick": tick, "looked_to": self.looked_to}
        return {**self._arrays, "looks": looks, "air": list(self.air), **ticks}

    def prepare(self, data: Plain) -> Callable[[], None]:
        """Reads what `save` gave, and returns a function that puts those shards in place.

        Raises `ValueError`, or whatever else wrong data leads to.
        """
        if not data:
            self._decoded = {}
            return lambda: None
        arrays = {name: _checked_array(name, data[name], len(data["since"])) for name in _ARRAYS}
        air = Air(*map(float, data["air"]))
        if not (
            all(abs(number) <= LARGEST for number in air) and air.drag >= 0 and 1e-5 < air.dt <= 1
        ):
            raise ValueError("the shards' gravity, drag or tick rate is out of range")
        looked_to = int(data["looked_to"])
        looks = self._decode_looks(data["looks"])
        _check_rows(arrays, looks)

        def commit() -> None:
            self.air = air
            self.looked_to = looked_to
            self.is_restored = True
            self._arrays = arrays
            self._use_looks(looks)
            self._take_stock()

        return commit

    def _decode_looks(self, saved: Plain) -> dict[int, Look]:
        """Reads only the looks that are new, since a mirror is given all in each update."""
        known, decoded = self._decoded, {}
        for data in saved.values():
            decoded[id(data)] = known.get(id(data)) or (data, _LOOK.parse(data))
        self._decoded = decoded
        return {int(number): decoded[id(data)][1] for number, data in saved.items()}


def _encoded(look: Look) -> Plain:
    """Returns a look as plain data, which is always the same object, and so quick to compare."""
    if "_encoded" not in vars(look):
        vars(look)["_encoded"] = _LOOK.encode(look)
    return vars(look)["_encoded"]


def _art_hashes(looks: list[Look], forms: Forms) -> Ints:
    places = forms.measures[:, : Form.LONG]
    hashes = [
        hashlib.blake2b(look.key.encode() + place.tobytes() + outline.tobytes(), digest_size=8)
        for look, place, outline in zip(looks, places, forms.outlines, strict=True)
    ]
    return np.frombuffer(b"".join(found.digest() for found in hashes), "<i8")


def _checked_array(name: str, array: Plain, rows: int) -> NDArray[Any]:
    """Returns a read-only view, so that the data stays as it is when the shards move."""
    dtype, shape = _ARRAYS[name]
    if array.dtype != dtype or array.shape != (rows, *shape):
        raise ValueError(f"the shards' {name} have the wrong type or size")
    view: NDArray[Any] = array.view()
    view.flags.writeable = False
    return view


def _check_rows(arrays: dict[str, NDArray[Any]], looks: dict[int, Look]) -> None:
    since = arrays["since"]
    measures = arrays["measures"]
    births = arrays["births"][since != _FREE]
    are_in_range = (
        (abs(arrays["motions"]) <= LARGEST).all()
        and (abs(arrays["approaches"]) <= LARGEST).all()
        and (abs(measures[:, : Form.MASS]) <= 4 * LARGEST).all()
        and (measures[:, Form.REACH : Form.AXIS] >= 0).all()
        and (abs(measures[:, Form.MASS]) <= _LARGEST_NUMBER).all()
        and ((since >= _FREE) & (since <= NEVER)).all()
        and ((births[:, : Birth.LOOK] >= 0) & (births[:, : Birth.LOOK] <= NEVER)).all()
    )
    if not are_in_range:
        raise ValueError("a shard's motion, size or age is out of range")
    if not all(0 <= number < 2**20 for number in looks):
        raise ValueError("the number of a shard's look is out of range")
    if not np.isin(births[:, Birth.LOOK], list(looks)).all():
        raise ValueError("a shard has a look that is not there")
