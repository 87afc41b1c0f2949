"""The sandbox's tools. Each hears of a press, of each tick while it is held, and of the release."""

from typing import Any, ClassVar

from shardkit import Body, Engine, Piece, Transform, Vec2

from .brush import Brush


class Tool:
    hint = ""
    draws_line = False
    """Whether a line shows from the press to the pointer."""
    draws_brush = False
    news = ""
    """What to tell the player of its last use."""

    def __init__(self, engine: Engine, brush: Brush) -> None:
        self.engine, self.brush = engine, brush
        self.start = Vec2()

    @property
    def pixel(self) -> float:
        """In the scene's units."""
        return 1 / self.engine.physics.pixels_per_unit

    def solid_at(self, point: Vec2) -> int | None:
        found = self.engine.physics.entities_at(point, 3 * self.pixel)
        return next((e for e in found[::-1] if not self.engine.component(e, Body).sensor), None)

    def breakable_near(self, point: Vec2, farthest: float) -> int | None:
        at = self.engine.physics.entities_at
        near = (e for share in (0, 0.1, 0.3, 1) for e in at(point, share * farthest * self.pixel))
        return next((entity for entity in near if self.engine.has(entity, Piece)), None)

    def choose_again(self) -> None:
        """Its key or button was pressed while it was in hand."""

    def press(self, point: Vec2) -> None:
        self.start = point

    def hold(self, point: Vec2) -> None: ...

    def release(self, point: Vec2) -> None: ...


class Drag(Tool):
    hint = "Pull a loose thing about, or throw it."
    _held: int | None = None

    def press(self, point: Vec2) -> None:
        self._held = self.solid_at(point)
        if self._held is not None:
            self.start = self.engine.component(self._held, Transform).to_local(point)

    def hold(self, point: Vec2) -> None:
        body = self.engine.try_component(self._held, Body)
        if self._held is not None and body is not None and body.type == "dynamic":
            grip = self.engine.component(self._held, Transform).to_world(self.start)
            gap = point - grip
            wanted = gap.normalized() * min(gap.length * 14, 1800 * self.pixel)
            body.angular_velocity *= 0.8
            body.apply_impulse((wanted - body.velocity) * (0.3 * (body.mass or 1)), grip)


class Hit(Tool):
    hint = "Click to strike, as with a hammer."

    def press(self, point: Vec2) -> None:
        self.engine.destruction.hit(point, 4e6 * self.pixel**2)


class Explode(Tool):
    hint = "Click to set off a charge."

    def press(self, point: Vec2) -> None:
        self.engine.destruction.explode(point, 70 * self.pixel, impulse=400 * self.pixel)


class Slice(Tool):
    hint = "Drag a line to cut along it."
    draws_line = True

    def release(self, point: Vec2) -> None:
        if (point - self.start).length > 2 * self.pixel:
            self.engine.destruction.slice(self.start, point)


class Carve(Tool):
    hint = "Click or drag to dig."
    draws_brush = True

    def press(self, point: Vec2) -> None:
        self._use(point)

    def _use(self, point: Vec2) -> None:
        self.start = point
        self.engine.destruction.carve_area(self.brush.area(point))

    def hold(self, point: Vec2) -> None:
        self._stroke(point, 3)

    def release(self, point: Vec2) -> None:
        self._stroke(point, 40)

    def _stroke(self, point: Vec2, most: int) -> None:
        """In steps, so that a quick drag leaves no gaps."""
        step = 0.8 * self.brush.radius * self.pixel
        for _ in range(min(int((point - self.start).length / step), most)):
            self._use(self.start + (point - self.start).normalized() * step)


class Fill(Carve):
    hint = "Click or drag to build on a breakable thing."
    _into: int | None = None

    def press(self, point: Vec2) -> None:
        self._into = self.breakable_near(point, 120)
        self._use(point)

    def _use(self, point: Vec2) -> None:
        self.start = point
        if self._into is not None and self.engine.has(self._into, Piece):
            self.engine.destruction.fill(self.brush.area(point), self._into, self.brush.material)


class Repair(Tool):
    hint = "Click a broken thing, or a piece of it, to make it whole."

    def press(self, point: Vec2) -> None:
        if (entity := self.breakable_near(point, 60)) is not None:
            source = self.engine.component(entity, Piece).source
            self.engine.destruction.repair(source if self.engine.has(source, Piece) else entity)


class Fuse(Tool):
    hint = "Drag from a breakable thing to another that it touches, to make them one."
    draws_line = True

    def release(self, point: Vec2) -> None:
        a, b = (self.breakable_near(each, 6) for each in (self.start, point))
        if a is not None and b is not None and a != b:
            self.engine.destruction.fuse(a, b)
            self.news = "They are one thing now."
        else:
            self.news = "Drag from one breakable thing to another."


class Join(Tool):
    hint = "Drag a rope from a thing to another, or to the air."
    draws_line = True

    def release(self, point: Vec2) -> None:
        ends = [(self.solid_at(each), each) for each in (self.start, point)]
        (a, at), (b, b_at) = sorted(ends, key=lambda end: end[0] is None)
        if a is not None and (at - b_at).length > 4 * self.pixel:
            self.engine.spawn(joint={"type": "slide", "a": a, "b": b, "at": at, "b_at": b_at})


class Spawn(Tool):
    _THINGS: ClassVar[dict[str, tuple[tuple[float, ...], dict[str, Any]]]] = {
        "a crate": ((40, 40), {"destructible": {"material": "wood", "pattern": "splinters"}}),
        "a plank": (
            (220, 12),
            {"destructible": {"material": "wood", "chunks": 16, "stress": True}},
        ),
        "a pane": (
            (80, 110),
            {"destructible": {"material": "glass", "pattern": "impact", "chunks": 40}},
        ),
        "a boulder": ((28,), {"destructible": {"material": "stone"}}),
        "an iron ball": ((26,), {"body": {"material": "metal"}}),
        "a keg": (
            (26, 34),
            {"destructible": {"chunks": 5}, "sprite": {"color": "#c8473f"}, "explosive": {}},
        ),
    }
    _choice = 0

    @property
    def hint(self) -> str:  # type: ignore[override]
        return (
            f"Click to drop {list(self._THINGS)[self._choice]}. Choose it again for another thing."
        )

    def choose_again(self) -> None:
        self._choice = (self._choice + 1) % len(self._THINGS)

    def press(self, point: Vec2) -> None:
        sizes, fields = list(self._THINGS.values())[self._choice]
        scaled = [size * self.pixel for size in sizes]
        shape = {"box": scaled} if len(scaled) == 2 else {"circle": scaled[0]}
        if self.brush.material and "explosive" not in fields:
            own = fields.get("destructible", {}) | {"material": self.brush.material}
            fields = {"destructible": own}
        if "explosive" in fields:
            fields = fields | {
                "explosive": {"radius": 110 * self.pixel, "impulse": 700 * self.pixel}
            }
        self.engine.spawn(transform={"position": point}, shape=shape, **fields)


class Play(Tool):
    hint = "The mouse belongs to the scene."


TOOLS = (Drag, Hit, Explode, Slice, Carve, Join, Spawn, Fill, Repair, Fuse, Play)
