"""Controllers and actuators, and the subsystems that group them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

from ...psr import (
    EntityRef,
    Field,
    Point,
    RepositoryManager,
    Role,
    SceneError,
    ShardkitError,
    Vec2,
    kind_of,
    output_port,
    param,
    record_of,
)
from ...psr.errors import warn
from ...psr.fields import Declaration
from ..tick import Change, EventBus, Handle, Operations, check_function

if TYPE_CHECKING:
    from ..app import App

T = TypeVar("T")

PORT_TYPES: dict[str, Any] = {
    "bool": bool,
    "int": int,
    "float": float,
    "str": str,
    "vector": Vec2,
    "entity": EntityRef,
}
"""What a port that is added while running may carry, by the name that it is saved under."""


class PartError(ShardkitError):
    """An exception in a part's own code, which is the `__cause__`."""

    def __init__(self, part: "Part", method: str, error: Exception) -> None:
        super().__init__(f"{describe_part(part)}: {method} raised {type(error).__name__}: {error}")
        self.entity = part.entity
        self.subsystem = part.subsystem.name
        self.part = part._membership.name
        self.__cause__ = error


class Canvas(Protocol):
    """What `debug_draw` draws on. Points are in world coordinates."""

    def line(self, start: Point, end: Point, color: Any = ...) -> None:
        """Draws a line."""

    def circle(self, center: Point, radius: float, color: Any = ...) -> None:
        """Draws a circle's outline."""

    def text(self, position: Point, text: str, color: Any = ...) -> None:
        """Draws text, with its top left corner at `position`."""


class PartHost(NamedTuple):
    """What a part's own methods need of the engine that it runs in."""

    app: "App"
    events: EventBus
    operations: Operations
    observe: Callable[[str, Callable[[Change], object], int, str], Handle]
    note_references: Callable[["Part"], None]


@dataclass(eq=False, slots=True)
class Membership:
    """What the engine knows of a part. It is kept apart, so that no field's name is taken."""

    name: str
    repository_names: dict[str, str | None]
    """By `creates` or `uses` field."""
    ports: dict[str, tuple[str, Field]]
    """Those added while running, each with its key in `PORT_TYPES`."""
    handles: list[Handle]
    started: bool = False


class Subsystem:
    """A named group of parts on an entity, with its own manager of repositories."""

    _host: PartHost

    def __init__(self, name: str, entity: int, label: str, master: RepositoryManager) -> None:
        self.name = name
        self.entity = entity
        self.parts: dict[str, Part] = {}
        self.repositories = RepositoryManager(master)
        self._entity_label = label
        self._enabled = True

    @property
    def enabled(self) -> bool:
        """Changed with `App.enable_subsystem`."""
        return self._enabled


class Part:
    """The base of `Controller` and `Actuator`. Override only the methods that you need."""

    app: "App"
    entity: int
    subsystem: Subsystem

    _membership: Membership
    _running = False

    def can_create(self, components: Iterable[type]) -> str | None:
        """Why this part cannot be on an entity with these component types, or None if it can."""
        return None

    def declare_ports(self) -> None:
        """Adds the ports that follow from the descriptor, before links are checked."""

    def seed(self) -> None:
        """Fills the repositories that this part creates: at spawn and reset, not at restore."""

    def init(self) -> None:
        """Builds caches and listens. Also runs after a restore, so it must change no state."""

    def post_init(self) -> None:
        """Runs once every new part has had `init`, children before parents."""

    def reinit(self, field: str) -> None:
        """Runs after a parameter was changed by `set` or by a link."""

    def update(self, dt: float) -> None:
        """Runs once a tick, with every linked input freshly filled."""

    def teardown(self) -> None:
        """Runs before the part goes, while its entity and repositories are still there."""

    def debug_draw(self, canvas: Canvas) -> None:
        """Runs when the `parts` overlay is drawn."""

    def component(self, cls: type[T]) -> T:
        """A component of this part's entity. Raises `SceneError` if it has none."""
        return self.app.component(self.entity, cls)

    def listen(
        self,
        event_type: type[T],
        listener: Callable[[T], object],
        *,
        order: int = 0,
        tag: str | None = None,
        entity: int | None = None,
    ) -> Handle:
        """As `App.on`, but deaf while the subsystem is disabled, and dropped at teardown."""
        if not self.app.simulates:
            return Handle(lambda: None)
        check_function(listener, "a listener")
        call = self._guarded(listener, f"its listener of {event_type.__name__}")
        handle = self.subsystem._host.events.listen(
            event_type, call, order=order, tag=tag, entity=entity, of_part=True
        )
        self._membership.handles.append(handle)
        return handle

    def observe(self, path: str, observer: Callable[[Change], object]) -> Handle:
        """As `App.observe`, with the path resolved from this subsystem outward."""
        check_function(observer, "an observer")
        call = self._guarded(observer, f"its observer of '{path}'")
        handle = self.subsystem._host.observe(path, call, self.entity, self.subsystem.name)
        self._membership.handles.append(handle)
        return handle

    def add_input(self, name: str, carries: Any, default: Any, description: str = "") -> None:
        """Adds an input, which is then an attribute, a link's target and part of snapshots.

        It carries `bool`, `int`, `float`, `str`, `Vec2` or `EntityRef`. Raises `SceneError` if the
        name is taken.
        """
        add_port(self, name, carries, default, Declaration(Role.INPUT, description))

    def add_output(self, name: str, carries: Any, default: Any, description: str = "") -> None:
        """As `add_input`. Adding a port again keeps its value."""
        add_port(self, name, carries, default, Declaration(Role.OUTPUT, description))

    def _guarded(self, call: Callable[[Any], object], what: str) -> Callable[[Any], None]:
        def guarded(argument: Any) -> None:
            try:
                if self._running:
                    call(argument)
            except Exception as error:
                if not is_excused(self, error):
                    raise PartError(self, what, error) from error

        return guarded


@dataclass(kw_only=True)
class Controller(Part):
    """A part that decides: it reads the world and writes ports."""

    priority: int = param(0, "Of several controllers on one input, the highest active one wins.")
    active: bool = output_port(True, "While false, its outputs feed no input.")


@dataclass
class Actuator(Part):
    """A part that acts: it reads ports and changes the world."""


RESERVED_FIELDS = frozenset({"type", "app", "entity", "subsystem"}) | {
    name for name in vars(Part) if not name.startswith("_")
}


def join_subsystem(
    host: PartHost, subsystem: Subsystem, name: str, part: Part, names: Mapping[str, str | None]
) -> None:
    """Makes a new part one of a subsystem's. `names` are those given for its repositories."""
    declared = record_of(type(part)).repositories
    part.app, part.entity, part.subsystem = host.app, subsystem.entity, subsystem
    paths = {field: names.get(field, own.repository) for field, (_, own) in declared.items()}
    part._membership = Membership(name, paths, {}, [])
    subsystem.parts[name], subsystem._host = part, host


def membership(part: Part) -> Membership:
    return part._membership


def added_ports(owner: object) -> dict[str, tuple[str, Field]]:
    """Empty for a component or a repository."""
    return owner._membership.ports if isinstance(owner, Part) else {}


def is_running(part: Part) -> bool:
    return part._running


def set_running(part: Part, running: bool) -> None:
    part._running = running


def set_enabled(subsystem: Subsystem, enabled: bool) -> None:
    subsystem._enabled = enabled


def add_port(part: Part, name: str, carries: Any, default: Any, declared: Declaration) -> None:
    type_name = next((key for key, known in PORT_TYPES.items() if known == carries), None)
    if type_name is None:
        raise ShardkitError(f"a port carries bool, int, float, str, Vec2 or EntityRef: {carries}")
    if name in part._membership.ports:
        known_type, known = part._membership.ports[name]
        if (known_type, known.declaration.role) != (type_name, declared.role):
            raise SceneError(f"there is already another kind of port named '{name}'")
        return
    if not name.isidentifier() or name.startswith("_") or hasattr(part, name):
        raise SceneError(f"'{name}' cannot name a port: it is taken, or not one word")
    kind = kind_of(carries)
    value = kind.parse(default)
    part._membership.ports[name] = (type_name, Field(name, kind, declared, kind.encode(value)))
    object.__setattr__(part, name, value)
    if part._membership.started:
        part.app.mark_changed(part.entity)
    if kind.holds_entities and part._membership.started:
        part.subsystem._host.note_references(part)


def fields_of(owner: Any) -> dict[str, Field]:
    """The fields of a component, part, repository or nested dataclass, added ports included."""
    record = record_of(type(owner))
    added = added_ports(owner)
    if not added and not record.derived:
        return record.fields
    return record.fields | record.derived | {name: port for name, (_, port) in added.items()}


def describe_part(part: Part) -> str:
    subsystem = part.subsystem
    name = part._membership.name
    return f"entity '{subsystem._entity_label}', subsystem '{subsystem.name}', part '{name}'"


def is_excused(part: Part, error: Exception) -> bool:
    """Whether a refusal that stopped a part is no fault of its code, and so must not end the game.

    One that has lost a component which `can_create` asked for carries on when that is back. What a
    stock part is refused, such as a prefab that names an entity which has gone, is a warning.
    """
    if not isinstance(error, SceneError) or not part.app.exists(part.entity):
        return False
    if call_part(part, "can_create", list(map(type, part.app.components(part.entity)))):
        return True
    if is_stock := type(part).__module__.startswith("shardkit."):
        part.subsystem._host.operations.guard(warn, f"{describe_part(part)}: {error}")
    return is_stock


def call_part(part: Part, method: str, *arguments: Any) -> Any:
    try:
        return getattr(part, method)(*arguments)
    except SceneError as error:
        if method in ("declare_ports", "reinit"):  # a refusal of the descriptor, not a fault
            raise
        raise PartError(part, method, error) from error
    except Exception as error:
        raise PartError(part, method, error) from error
