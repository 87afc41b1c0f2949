"""Components, parts and repositories as a game would write them."""

import enum
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from shardkit import (
    Actuator,
    Body,
    Color,
    Controller,
    EntityRef,
    Vec2,
    cache,
    creates,
    derived,
    input_port,
    output_port,
    param,
    uses,
)


class Mood(enum.Enum):
    CALM = 1
    ANGRY = 2


@dataclass
class Pocket:
    coins: int = param(0, min=0)
    friend: EntityRef = None


@dataclass
class Kit:
    """One field of every kind."""

    size: float = param(1.0, "How big.", unit="m", min=0, max=10)
    count: int = 0
    lit: bool = False
    label: str = ""
    mood: Mood = Mood.CALM
    spot: Vec2 = Vec2()
    tint: Color = Color(0, 0, 0)
    rival: EntityRef = param(None, requires=Body)
    pocket: Pocket = param(Pocket(coins=5))
    crew: list[EntityRef] = field(default_factory=list)
    scores: dict[str, list[int]] = field(default_factory=dict)
    by_mood: dict[Mood, float] = field(default_factory=dict)
    grid: NDArray[np.int16] = param(np.zeros((2, 2), np.int16))
    maybe: float | None = None
    computed: int = cache(0)

    @derived("size", "pocket.coins")
    def worth(self) -> float:
        self.computed += 1
        return self.size * self.pocket.coins


@dataclass
class Tally:
    total: float = 0.0


@dataclass
class Stick:
    throttle: float = 0.0
    steering: float = 0.0


@dataclass
class Source(Controller):
    value: float = 1.0
    on: bool = True
    feed: float = input_port(0.0)
    out: float = output_port(0.0)
    flag: bool = output_port(True)
    stick: Stick = output_port(Stick())

    def update(self, dt):
        self.out, self.active = self.value + self.feed, self.on
        self.stick.throttle, self.stick.steering = self.value, -self.value


@dataclass
class Adder(Actuator):
    start: float = 0.0
    amount: float = input_port(-1.0, min=-1, max=100)
    steps: int = input_port(0)
    stick: Stick = input_port(Stick())
    tally: Tally = creates("tally")

    def seed(self):
        self.tally.total = self.start

    def update(self, dt):
        self.tally.total += self.amount


@dataclass
class Reader(Controller):
    seen: float = output_port(0.0)
    tally: Tally = uses("tally")

    def update(self, dt):
        self.seen = self.tally.total


@dataclass
class Tinkerer(Actuator):
    """Grows a port in its third tick, and counts on it."""

    age: int = output_port(0)

    def update(self, dt):
        self.age += 1
        if self.age >= 3:
            self.add_output("late", int, 100)
            self.late += 1


def workshop(app):
    app.register_component("kit", Kit)
    for name, cls in {
        "source": Source,
        "adder": Adder,
        "reader": Reader,
        "tinkerer": Tinkerer,
    }.items():
        app.register_part(name, cls)
