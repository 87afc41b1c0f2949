"""Random scenes in which something is struck, and what the laws of physics ask of each.

`python -m crashes FIRST LAST` runs those seeds, a fifth of them with stress, and prints the ones
that fail.
"""

import math
import random
import sys
import warnings

import pymunk

import shardkit as sk

MATERIALS = ("glass", "ice", "wood", "dirt", "stone", "concrete", "metal")
SETTINGS = ("free", "on the floor", "wedged", "stacked", "jointed", "anchored")
RATES = (30, 60, 120)
ROOM = 400
"""From the middle to each wall. The floor is at this y."""
NUDGE = 90


def between(chance, low, high):
    return math.exp(chance.uniform(math.log(low), math.log(high)))


def room(engine, thickness):
    for side in (-ROOM - thickness / 2, ROOM + thickness / 2):
        long = 2 * (ROOM + thickness)
        for at, box in ((0, side), (long, thickness)), ((side, 0), (thickness, long)):
            engine.spawn(transform={"position": at}, shape={"box": box}, body={"type": "static"})


class Crash:
    """A sealed room with a target in it, and a striker that is about to hit it."""

    def __init__(self, seed, rate=None, feels_load=False):
        """With `feels_load` things have stress, and some crack where they are struck."""
        chance, self._feels_load = random.Random(seed), feels_load
        self.setting, self.rate = SETTINGS[seed % 6], rate or RATES[seed // 6 % 3]
        gravity = 0 if self.setting == "free" and chance.random() < 0.5 else 900
        settings = {"tick_rate": self.rate, "gravity": (0, gravity), "seed": seed}
        self.engine = engine = sk.Engine(settings=settings | {"substeps": chance.choice((1, 1, 2))})
        engine.particles.enabled = False
        room(engine, chance.choice((2, 6, 16, 60)))
        self.target = self._target(chance)
        self.striker = self._striker(chance)
        self.splits = []
        engine.on(sk.SplitEvent, self.splits.append)

    def _breakable(self, chance, at, size, **more):
        fields = {
            "material": chance.choice(MATERIALS),
            "pattern": chance.choice(("voronoi", "splinters", "bricks")),
            "chunks": chance.choice((4, 9, 20, 40)),
        }
        if self._feels_load:
            fields |= {"stress": not more, "rubble": {"stress": True}}
            fields |= {"pattern": "impact"} if chance.random() < 0.3 else {}
        return self.engine.spawn(
            transform={"position": at}, shape={"box": size}, destructible=fields | more
        )

    def _target(self, chance):
        engine, (width, height) = self.engine, (chance.uniform(14, 80), chance.uniform(20, 110))
        size, self.reach = (width, height), math.hypot(width, height) / 2
        y = 0 if self.setting in ("free", "jointed") else ROOM - height / 2
        x = ROOM - width / 2 if self.setting == "wedged" else 0
        for _ in range(chance.choice((1, 2)) if self.setting == "stacked" else 0):
            self._breakable(chance, (0, y + height / 2 - 20), (width + 20, 40))
            y -= 40
        anchor = {"anchor": "bottom"} if self.setting == "anchored" else {}
        target = self._breakable(chance, (x, y), size, **anchor)
        if self.setting == "jointed":
            kind = chance.choice(("pivot", "pin", "slide", "weld"))
            ends = {"at": (0, 2 - height / 2)} | (
                {"b_at": (0, -150)} if kind in ("pin", "slide") else {}
            )
            engine.spawn(joint={"type": kind, "a": target, **ends})
        return target

    def _striker(self, chance):
        engine, size = self.engine, chance.uniform(8, 50)
        way = sk.Vec2(1, 0).rotated(chance.choice((90, 90, chance.uniform(0, 90), 0)))
        middle = engine.physics.middle(self.target)
        at = middle - way * (self.reach + size + chance.uniform(5, 60))
        shape = chance.choice(
            ({"circle": size / 2}, {"box": (size, size)}, {"box": (size * 1.4, 3)})
        )
        body = {"mass": between(chance, 0.1, 1000), "velocity": way * between(chance, 200, 5000)}
        return engine.spawn(
            transform={
                "position": (min(at.x, ROOM - size), min(at.y, ROOM - size)),
                "angle": chance.choice((0, chance.uniform(0, 180))),
            },
            shape=shape,
            body=body | {"material": chance.choice(MATERIALS)},
            **({"destructible": {"chunks": 6}} if chance.random() < 0.2 else {}),
        )

    def movers(self):
        """Anchored things too, since they may come loose."""
        engine = self.engine
        return [
            (e, own, engine.physics.body(e))
            for e, own in engine.query(sk.Body)
            if own.type != "static" or engine.has(e, sk.Piece)
        ]

    def energy(self):
        """Kinetic, and potential above the floor."""
        total, gravity = 0.0, self.engine.settings.gravity.y
        for _, own, body in self.movers():
            total += own.mass * gravity * (ROOM - body.local_to_world(body.center_of_gravity).y)
            if body.body_type == pymunk.Body.DYNAMIC:
                total += body.kinetic_energy / 2
        return total

    def _nudges(self, splits):
        """The most that the stated nudge can have added."""
        engine = self.engine
        pieces = {piece for split in splits for piece in split.pieces if engine.exists(piece)}
        mass = sum(engine.component(piece, sk.Body).mass for piece in pieces)
        return mass * NUDGE**2 / 2 * (self.setting == "anchored")

    def _drift(self):
        """What pymunk's integration gives a falling body in a tick, break or no break."""
        mass = sum(own.mass for _, own, _ in self.movers())
        return mass * (self.engine.settings.gravity.y / self.rate) ** 2 / 2

    def run(self, seconds=1.2):
        """Raises `AssertionError` at the first tick that breaks a law."""
        engine, last = self.engine, self.energy()
        ceiling = last * 1.02
        for _ in range(round(seconds * self.rate)):
            count = len(self.splits)
            engine.step()
            allowed, now = self._nudges(self.splits[count:]) + self._drift(), self.energy()
            ceiling += allowed
            if len(self.splits) > count:
                assert now <= last * 1.02 + allowed, (
                    f"a break took the energy to {now / last:.2f} times"
                )
            if self.splits:
                assert now <= ceiling, f"the energy rose to {now / ceiling:.2f} times its start"
            last = now
            for entity, _, body in self.movers():
                x, y = body.local_to_world(body.center_of_gravity)
                assert max(abs(x), abs(y)) < ROOM + 3, (
                    f"{entity} is in or past a wall, at {x:.0f}, {y:.0f}"
                )
        self.assert_nothing_hangs()

    def assert_nothing_hangs(self):
        for entity, piece, body in self.engine.query(sk.Piece, sk.Body):
            family = self.engine.destruction.family(entity)
            is_anchor = (family.bonds.b == -1) & (family.bond_healths > 0)
            has_anchor = (family.actor_indices[family.bonds.a[is_anchor]] == piece.actor).any()
            assert (body.type == "static") == has_anchor, f"{entity} hangs on nothing"


def check(seed, feels_load=False):
    crash = Crash(seed, feels_load=feels_load)
    with crash.engine:
        crash.run()
    return len(crash.splits)


if __name__ == "__main__":
    warnings.simplefilter("error", RuntimeWarning)
    seeds, failed, broken = range(int(sys.argv[1]), int(sys.argv[2]) + 1), 0, 0
    for each in seeds:
        try:
            broken += check(each, feels_load=each % 5 == 4) > 0
        except AssertionError as error:
            failed += 1
            print(
                f"seed {each}, {SETTINGS[each % 6]}, {RATES[each // 6 % 3]} Hz: {error}", flush=True
            )
    print(f"{failed} of {len(seeds)} scenes failed; something broke in {broken}")
    sys.exit(bool(failed))
