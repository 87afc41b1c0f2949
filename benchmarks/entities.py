"""Queries beside esper's and tcod-ecs's, and subsystems beside a plain loop."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import esper
import tcod.ecs

from shardkit import Actuator, Controller, Engine, input_port, output_port

from .measuring import Result, Size, in_turn, repeated, require

DT = 1 / 60


@dataclass
class Place:
    x: float = 0.0
    y: float = 0.0


@dataclass
class Pace:
    x: float = 0.0
    y: float = 0.0


class Movers:
    """One library's world. Its oldest entities go, and new ones come, `churn` in each frame."""

    def __init__(self, count: int, churn: int) -> None:
        self.churn, self.made = churn, count
        self.living = deque(self.spawn(Place(), Pace(n % 7, n % 5)) for n in range(count))

    def frame(self) -> None:
        for n in range(self.made, self.made + self.churn):
            self.despawn(self.living.popleft())
            self.living.append(self.spawn(Place(), Pace(n % 7, n % 5)))
        self.made += self.churn
        self.move()


class Shardkit(Movers):
    def __init__(self, count: int, churn: int) -> None:
        self.engine = Engine()
        self.engine.register_component("place", Place)
        self.engine.register_component("pace", Pace)
        self.despawn = self.engine.despawn
        super().__init__(count, churn)

    def spawn(self, place: Place, pace: Pace) -> int:
        return self.engine.spawn(place=place, pace=pace)

    def move(self) -> None:
        for _, place, pace in self.engine.query(Place, Pace):
            place.x += pace.x * DT
            place.y += pace.y * DT

    def total(self) -> float:
        return math.fsum(place.x + place.y for _, place in self.engine.query(Place))


class Esper(Movers):
    def __init__(self, count: int, churn: int) -> None:
        esper.clear_database()
        self.spawn = esper.create_entity
        super().__init__(count, churn)

    def despawn(self, entity: int) -> None:
        esper.delete_entity(entity, immediate=True)

    def move(self) -> None:
        for _, (place, pace) in esper.get_components(Place, Pace):
            place.x += pace.x * DT
            place.y += pace.y * DT

    def total(self) -> float:
        return math.fsum(place.x + place.y for _, place in esper.get_component(Place))


class Tcod(Movers):
    def __init__(self, count: int, churn: int) -> None:
        self.registry = tcod.ecs.Registry()
        self.despawn = tcod.ecs.Entity.clear
        super().__init__(count, churn)

    def spawn(self, place: Place, pace: Pace) -> tcod.ecs.Entity:
        return self.registry.new_entity({Place: place, Pace: pace})

    def move(self) -> None:
        for place, pace in self.registry.Q[Place, Pace]:
            place.x += pace.x * DT
            place.y += pace.y * DT

    def total(self) -> float:
        return math.fsum(place.x + place.y for (place,) in self.registry.Q[Place,])


def queries(case: str, count: int, churn: int, rounds: int, target: float) -> Iterator[Result]:
    worlds = [cls(count, churn) for cls in (Shardkit, Esper, Tcod)]
    engine_times, esper_times = in_turn(rounds, *repeated(worlds[0].frame, worlds[1].frame))
    yield Result(case, "esper", engine_times, esper_times, target)
    require(worlds[0].total() == worlds[1].total(), "esper's entities went as far")
    worlds[0], rounds = Shardkit(count, churn), rounds // 5 + 1
    yield Result(case, "tcod-ecs", *in_turn(rounds, *repeated(worlds[0].frame, worlds[2].frame)))
    require(worlds[0].total() == worlds[2].total(), "tcod-ecs's entities went as far")


@dataclass
class Thermostat(Controller):
    wanted: float = 20.0
    error: float = output_port(0.0)

    def update(self, dt: float) -> None:
        self.error = self.wanted - 0.5 * self.error


@dataclass
class Heater(Actuator):
    power: float = input_port(0.0)
    heat: float = output_port(0.0)

    def update(self, dt: float) -> None:
        self.heat += self.power * dt


def subsystems(count: int, rounds: int) -> Iterator[Result]:
    engine = Engine()
    engine.register_part("thermostat", Thermostat)
    engine.register_part("heater", Heater)
    parts = {
        "dial": {"type": "thermostat"},
        "coil": {"type": "heater", "power": {"from": "dial.error"}},
    }
    last = [engine.spawn(subsystems={"stove": parts}) for _ in range(count)][-1]
    pairs = [(Thermostat(), Heater()) for _ in range(count)]

    def loop() -> None:
        for dial, coil in pairs:
            dial.update(DT)
            coil.power = dial.error
            coil.update(DT)

    times = in_turn(rounds, *repeated(engine.step, loop))
    require(engine.get(f"{last}/stove/coil.heat") == pairs[-1][1].heat, "both are as hot")
    yield Result(f"a tick of {count:,} linked subsystems of two parts", "a plain loop", *times, 2)

    def with_a_newcomer() -> None:
        entity = engine.spawn(subsystems={"stove": parts})
        engine.step()
        engine.despawn(entity)

    times = in_turn(rounds // 5 + 1, *repeated(with_a_newcomer, loop))
    yield Result(
        f"a tick of {count:,} linked subsystems, with one more spawned and despawned",
        "a plain loop",
        *times,
    )


def run(size: Size) -> Iterator[Result]:
    count, churn, rounds = size.of(10_000, 100), size.of(10, 10), size.rounds(300)
    yield from queries(f"a two-component query over {count:,}, moving them", count, 0, rounds, 1.05)
    yield from queries(
        f"a query over {count:,}, with {churn} spawns and despawns", count, churn, rounds, 0.5
    )
    yield from subsystems(size.of(1000, 10), rounds)
    yield from idle_rules(size.of(1000, 10), rounds)


def idle_rules(count: int, rounds: int) -> Iterator[Result]:
    """Coins that nothing touches and doors whose keys are not found, beside a rolling ball."""

    def world(rules: Callable[[int], list[object]]) -> Engine:
        engine = Engine(settings={"gravity": (0, 0)})
        engine.spawn(shape={"circle": 5}, body={"velocity": (-50, 0)})
        for n in range(count):
            engine.spawn(
                transform={"position": (50 + n % 100 * 20, n // 100 * 20)},
                shape={"circle": 5},
                body={"type": "static", "sensor": True},
                repositories={"key": {"type": "flag"}},
                **({"rules": entity_rules} if (entity_rules := rules(n)) else {}),
            )
        engine.step(2)
        return engine

    plain = world(lambda _: [])
    for case, when in (("a touch", "touched"), ("a flag of its own", "key.value")):
        ruled = world(lambda _, when=when: [{"when": when, "despawn": "."}])
        times = in_turn(rounds, *repeated(ruled.step, plain.step))
        require(len(ruled.entities()) == count + 1, "no rule fires")
        yield Result(
            f"a tick of {count:,} entities, each waiting for {case}", "with no rules", *times
        )
