"""The sandbox's tools. Each hears of a press, of each tick while it is held, and of the release."""

from typing import Any, NamedTuple

from shardkit import Body, Engine, Lifetime, Piece, Transform, Vec2, Water

from .brush import Brush


class Tool:
    """The base of the tools. A tool's button is labelled with the name of its class."""

    hint = ""
    """The line that tells the player how to use the tool."""
    draws_line = False
    """If this is true, a line is drawn from the press to the pointer."""
    draws_brush = False
    """If this is true, the brush's outline is drawn at the pointer."""
    message = ""
    """What to tell the player about the last use of the tool."""

    def __init__(self, engine: Engine, brush: Brush) -> None:
        self.engine = engine
        self.brush = brush
        self.start = Vec2()

    @property
    def pixel(self) -> float:
        """The size of one pixel, in the scene's units."""
        return 1 / self.engine.physics.pixels_per_unit

    def solid_at(self, point: Vec2) -> int | None:
        """Returns an entity at the point that is not a sensor, or None."""
        for entity in reversed(self.engine.physics.entities_at(point, 3 * self.pixel)):
            if not self.engine.component(entity, Body).sensor:
                return entity
        return None

    def breakable_near(self, point: Vec2, farthest: float) -> int | None:
        """Returns a breakable entity within `farthest` pixels, or None. Near ones come first."""
        for share in (0, 0.1, 0.3, 1):
            for entity in self.engine.physics.entities_at(point, share * farthest * self.pixel):
                if self.engine.has(entity, Piece):
                    return entity
        return None

    def choose_again(self) -> None:
        """Is called when the tool is chosen while it is already in hand."""

    def press(self, point: Vec2) -> None:
        """Is called when the button goes down. By default it notes the point as `start`."""
        self.start = point

    def hold(self, point: Vec2) -> None:
        """Is called in each tick while the button is down."""

    def release(self, point: Vec2) -> None:
        """Is called when the button comes up."""


class Drag(Tool):
    """Pulls a dynamic body toward the pointer."""

    hint = "Pull a loose thing about, or throw it."
    _held: int | None = None

    def press(self, point: Vec2) -> None:
        """Takes hold of what is at the point, and notes the grip in that entity's frame."""
        self._held = self.solid_at(point)
        if self._held is not None:
            self.start = self.engine.component(self._held, Transform).to_local(point)

    def hold(self, point: Vec2) -> None:
        """Pushes the held body so that its grip moves toward the point."""
        body = self.engine.try_component(self._held, Body)
        if self._held is not None and body is not None and body.type == "dynamic":
            grip = self.engine.component(self._held, Transform).to_world(self.start)
            gap = point - grip
            wanted_velocity = gap.normalized() * min(gap.length * 14, 1800 * self.pixel)
            body.angular_velocity *= 0.8
            body.apply_impulse((wanted_velocity - body.velocity) * (0.3 * (body.mass or 1)), grip)


class Hit(Tool):
    """Strikes one point."""

    hint = "Click to strike, as with a hammer."

    def press(self, point: Vec2) -> None:
        """Strikes whatever can break at the point."""
        self.engine.destruction.hit(point, 4e6 * self.pixel**2)


class Explode(Tool):
    """Sets off explosions."""

    hint = "Click to set off a charge."

    def press(self, point: Vec2) -> None:
        """Sets off an explosion at the point."""
        self.engine.destruction.explode(point, 70 * self.pixel, impulse=400 * self.pixel)


class Slice(Tool):
    """Cuts along a straight line."""

    hint = "Drag a line to cut along it."
    draws_line = True

    def release(self, point: Vec2) -> None:
        """Cuts from where the button went down to the point."""
        if (point - self.start).length > 2 * self.pixel:
            self.engine.destruction.slice(self.start, point)


class Carve(Tool):
    """Digs out the brush's shape along the pointer's path."""

    hint = "Click or drag to dig."
    draws_brush = True

    def press(self, point: Vec2) -> None:
        """Digs at the point."""
        self._apply_brush(point)

    def _apply_brush(self, point: Vec2) -> None:
        self.start = point
        self.engine.destruction.carve_area(self.brush.area(point))

    def hold(self, point: Vec2) -> None:
        """Digs a little of the way toward the point."""
        self._stroke(point, 3)

    def release(self, point: Vec2) -> None:
        """Digs the rest of the way to the point."""
        self._stroke(point, 40)

    def _stroke(self, point: Vec2, most_steps: int) -> None:
        """Applies the brush in steps toward the point, so that a quick drag leaves no gaps."""
        step = 0.8 * self.brush.radius * self.pixel
        for _ in range(min(int((point - self.start).length / step), most_steps)):
            self._apply_brush(self.start + (point - self.start).normalized() * step)


class Fill(Carve):
    """Adds matter in the brush's shape along the pointer's path."""

    hint = "Click or drag to build on a breakable thing."
    _into: int | None = None

    def press(self, point: Vec2) -> None:
        """Chooses the breakable thing to build on, and builds at the point."""
        self._into = self.breakable_near(point, 120)
        self._apply_brush(point)

    def _apply_brush(self, point: Vec2) -> None:
        self.start = point
        if self._into is not None and self.engine.has(self._into, Piece):
            self.engine.destruction.fill(self.brush.area(point), self._into, self.brush.material)


class Repair(Tool):
    """Makes a broken thing whole."""

    hint = "Click a broken thing, or a piece of it, to make it whole."

    def press(self, point: Vec2) -> None:
        """Repairs the thing near the point, or the one that it broke off."""
        entity = self.breakable_near(point, 60)
        if entity is not None:
            source = self.engine.component(entity, Piece).source
            self.engine.destruction.repair(source if self.engine.has(source, Piece) else entity)


class Fuse(Tool):
    """Makes two breakable things one."""

    hint = "Drag from a breakable thing to another that it touches, to make them one."
    draws_line = True

    def release(self, point: Vec2) -> None:
        """Fuses the things at the two ends of the drag."""
        a = self.breakable_near(self.start, 6)
        b = self.breakable_near(point, 6)
        if a is not None and b is not None and a != b:
            self.engine.destruction.fuse(a, b)
            self.message = "They are one thing now."
        else:
            self.message = "Drag from one breakable thing to another."


class Join(Tool):
    """Ties a rope between two things, or between a thing and the world."""

    hint = "Drag a rope from a thing to another, or to the air."
    draws_line = True

    def release(self, point: Vec2) -> None:
        """Spawns a rope between the two ends of the drag."""
        ends = [(self.solid_at(end), end) for end in (self.start, point)]
        # A joint's `a` must be a body, so an end in the air goes second.
        (a, at), (b, b_at) = sorted(ends, key=lambda end: end[0] is None)
        if a is not None and (at - b_at).length > 4 * self.pixel:
            self.engine.spawn(joint={"type": "slide", "a": a, "b": b, "at": at, "b_at": b_at})


class _Thing(NamedTuple):
    """Something that the spawn tool can drop."""

    name: str
    sizes: tuple[float, ...]
    """The width and height of a box, or the radius of a circle, in pixels."""
    components: dict[str, Any]


_THINGS = (
    _Thing("a crate", (40, 40), {"destructible": {"material": "wood", "pattern": "splinters"}}),
    _Thing(
        "a plank", (220, 12), {"destructible": {"material": "wood", "chunks": 16, "stress": True}}
    ),
    _Thing(
        "a pane",
        (80, 110),
        {"destructible": {"material": "glass", "pattern": "impact", "chunks": 40}},
    ),
    _Thing("a boulder", (28,), {"destructible": {"material": "stone"}}),
    _Thing("an iron ball", (26,), {"body": {"material": "metal"}}),
    _Thing(
        "a keg",
        (26, 34),
        {"destructible": {"chunks": 5}, "sprite": {"color": "#c8473f"}, "explosive": {}},
    ),
)


class Spawn(Tool):
    """Drops one of a few plain things into the scene, or one of its prefabs."""

    _choice = 0

    @property
    def _thing(self) -> _Thing:
        prefabs = self.engine.prefabs
        solid = [name for name, data in prefabs.items() if "shape" in data and "joint" not in data]
        things = [*_THINGS, *(_Thing(f"a `{name}`", (), {"prefab": name}) for name in solid)]
        return things[self._choice % len(things)]

    @property
    def hint(self) -> str:  # type: ignore[override]
        """The line that tells the player what a click will drop."""
        return f"Click to drop {self._thing.name}. Choose it again for another thing."

    def choose_again(self) -> None:
        """Changes to the next thing."""
        self._choice += 1

    def press(self, point: Vec2) -> None:
        """Spawns the chosen thing at the point. All but a keg take the brush's material."""
        thing = self._thing
        self.message = "What you drop here is not saved. `shardkit edit` builds a level."
        if not thing.sizes:
            self.engine.spawn(transform={"position": point}, **thing.components)
            return
        sizes = [size * self.pixel for size in thing.sizes]
        shape: Any = {"box": sizes} if len(sizes) == 2 else {"circle": sizes[0]}
        components = thing.components
        if "explosive" in components:
            explosive = {"radius": 110 * self.pixel, "impulse": 700 * self.pixel}
            components = components | {"explosive": explosive}
        elif self.brush.material:
            destructible = components.get("destructible", {}) | {"material": self.brush.material}
            components = {"destructible": destructible}
        self.engine.spawn(transform={"position": point}, shape=shape, **components)


class Burn(Tool):
    """Lights what can burn."""

    hint = "Click or drag over wood to set it alight."

    def hold(self, point: Vec2) -> None:
        """Lights what is at the point."""
        self.engine.fire.ignite(point, 10 * self.pixel)

    press = hold


_DRYING = 0.05
"""A spring runs for this many seconds after the last tick in which it was held."""


class Pour(Tool):
    """Pours water."""

    hint = "Hold the button to pour water."
    _spring: int | None = None

    def press(self, point: Vec2) -> None:
        """Spawns a spring at the point."""
        water = Water(flows=True, inflow=9000 * self.pixel**2)
        self._spring = self.engine.spawn(
            transform={"position": point}, water=water, lifetime=_DRYING
        )

    def hold(self, point: Vec2) -> None:
        """Keeps the spring under the pointer. It dries up by itself once it is let go."""
        if self._spring is not None and self.engine.has(self._spring, Lifetime):
            self.engine.component(self._spring, Transform).position = point
            self.engine.component(self._spring, Lifetime).seconds = _DRYING


class Play(Tool):
    """Does nothing, so that the scene's own `mouse` part gets the clicks."""

    hint = "The mouse belongs to the scene."


TOOLS = (Drag, Hit, Explode, Slice, Carve, Join, Spawn, Fill, Repair, Fuse, Burn, Pour, Play)
