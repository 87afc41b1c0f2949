"""What mirrors cost their authority, in time and in bytes."""

from collections.abc import Iterator

import numpy as np

from shardkit import Authority, Engine, Mirror

from .measuring import Result, Size, in_turn, require

_MIRRORS = 3


def tumbling(count: int) -> Engine:
    """Pieces of crates, which bounce about a closed room with no gravity, and never rest."""
    engine, side = Engine(settings={"gravity": (0, 0), "max_pieces": count}), count**0.5 * 45
    engine.define("materials", {"rubber": {"elasticity": 1, "friction": 0, "threshold": 1e18}})
    for x, y in ((0, 1), (2, 1), (1, 0), (1, 2)):
        engine.spawn(
            transform={"position": (x * side / 2, y * side / 2)},
            shape={"box": (side if x == 1 else 40, side if y == 1 else 40)},
            body={"type": "static", "material": "rubber"},
        )
    random = np.random.default_rng(0)
    for place in random.uniform(70, side - 70, (count // 20, 2)):
        crate = {"material": "rubber", "chunks": 20}
        engine.destruction.shatter(
            engine.spawn(transform={"position": place}, shape={"box": (64, 64)}, destructible=crate)
        )
    engine.step()
    for body in engine.physics.space.bodies:
        if body.mass < np.inf:
            body.velocity = tuple(random.normal(0, 90, 2))
    engine.step(120)
    return engine


class Shared:
    def __init__(self, engine: Engine) -> None:
        self.engine, self.authority = engine, Authority(engine)
        self.mirror = Mirror()
        self.waiting: list[bytes] = []
        for peer in range(_MIRRORS):
            self.authority.connect(peer)
        self.tick()
        self.deliver()

    def tick(self) -> None:
        self.engine.step()
        self.waiting += [message for peer, message in self.authority.outgoing() if not peer]

    def deliver(self) -> int:
        """To the one mirror that is real. Returns the bytes."""
        messages, self.waiting = self.waiting, []
        for message in messages:
            self.mirror.receive(message)
        self.mirror.catch_up()
        return sum(map(len, messages))

    def bytes_a_tick(self, ticks: int) -> list[float]:
        self.deliver()
        for _ in range(ticks):
            self.tick()
        return [self.deliver() / ticks]


def run(size: Size) -> Iterator[Result]:
    count, rounds = size.of(500, 40), size.rounds(300)
    shared, alone = Shared(tumbling(count)), tumbling(count)
    alone.step()
    with_mirrors, mirroring, without = in_turn(
        rounds, lambda: shared.tick, lambda: shared.deliver, lambda: alone.step
    )
    mirrored, expected = (engine.poses.save()["world"][:, :2] for engine in (shared.mirror, alone))
    require(
        np.abs(mirrored - expected).max() < 0.1, "the mirror has the poses of the run without one"
    )
    case = f"a tick of {count:,} moving pieces, with {_MIRRORS} mirrors' messages"
    yield Result(case, "with none", with_mirrors, without, 1.5)
    yield Result(
        f"a mirror taking in a tick of {count:,} moving pieces", "simulating it", mirroring, without
    )
    floats = "each pose as three float32"
    yield Result(
        "bytes a tick for each mirror", floats, shared.bytes_a_tick(60), [12 * count], unit="B"
    )
    for body in shared.engine.physics.space.bodies:
        body.velocity, body.angular_velocity = (0, 0), 0
    shared.engine.step(120)
    shared.tick()
    yield Result(
        "bytes a tick for each mirror, at rest",
        floats,
        shared.bytes_a_tick(120),
        [12 * count],
        unit="B",
    )
