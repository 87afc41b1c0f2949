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
"""A port that is added while running may carry these types, saved under these names."""


class PartError(ShardkitError):
    """Raised for an exception in a part's own code, which is its `__cause__`."""

    def __init__(self, part: "Part", method: str, error: Exception) -> None:
        super().__init__(f"{describe_part(part)}: {method} raised {type(error).__name__}: {error}")
        self.entity = part.entity
        """This is the id of the part's entity."""
        self.subsystem = part.subsystem.name
        """This is the name of the part's subsystem."""
        self.part = part._membership.name
        """This is the part's name."""
        self.__cause__ = error


class Canvas(Protocol):
    """The surface that `debug_draw` draws on. Points are in world coordinates."""

    def line(self, start: Point, end: Point, color: Any = ...) -> None:
        """Draws a line."""

    def circle(self, center: Point, radius: float, color: Any = ...) -> None:
        """Draws a circle's outline."""

    def text(self, position: Point, text: str, color: Any = ...) -> None:
        """Draws text, with its top left corner at `position`."""


class PartHost(NamedTuple):
    """Holds what a part's own methods need of the engine that it runs in."""

    app: "App"
    events: EventBus
    operations: Operations
    observe: Callable[[str, Callable[[Change], object], int, str], Handle]
    note_references: Callable[["Part"], None]


class AddedPort(NamedTuple):
    """A port that a part has added while running."""

    type_name: str
    """This is the key in `PORT_TYPES` of what it carries."""
    field: Field


@dataclass(eq=False, slots=True)
class Membership:
    """Holds what the engine knows of a part, apart from it so that no field's name is taken."""

    name: str
    repository_names: dict[str, str | None]
    """This gives the name or the path of the repository for each `creates` or `uses` field."""
    ports: dict[str, AddedPort]
    handles: list[Handle]
    """These belong to the part's listeners and observers, which end at its teardown."""
    started: bool = False
    """It is true from the part's `init` until its teardown."""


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
        """Returns whether its parts run. `App.enable_subsystem` changes that."""
        return self._enabled


class Part:
    """The base of `Controller` and `Actuator`. Override only the methods that you need."""

    app: "App"
    entity: int
    subsystem: Subsystem

    _membership: Membership
    _running = False

    def can_create(self, components: Iterable[type]) -> str | None:
        """Returns why this part cannot be on an entity with these components, or None if it can."""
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
        """Returns a component of this part's entity. Raises `SceneError` if it has none."""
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
        """Calls `listener` with each event of a class, and returns the handle that stops it.

        The keywords are those of `App.on`. The listener hears nothing while the subsystem is
        disabled, and is dropped at teardown. Raises `ShardkitError` for an argument of the wrong
        type.
        """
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
        """Calls `observer` when what a path names changes, and returns the handle that stops it.

        The path is resolved from this subsystem outward. Raises `SceneError` if it leads nowhere.
        """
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
        """Adds an output, which is then an attribute, a link's source and part of snapshots.

        It carries the same types as `add_input`. Adding a port again keeps its value. Raises
        `SceneError` if the name is taken.
        """
        add_port(self, name, carries, default, Declaration(Role.OUTPUT, description))

    def _guarded(self, call: Callable[[Any], object], what: str) -> Callable[[Any], None]:
        """Wraps a listener, so that it runs only while the part does and its errors name that."""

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
"""No field of a part may have one of these names."""


# The engine's side of a part is in functions, since each method would take a name from its fields.


def join_subsystem(
    host: PartHost, subsystem: Subsystem, name: str, part: Part, names: Mapping[str, str | None]
) -> None:
    """Makes a new part one of a subsystem's. `names` are those given for its repositories."""
    repository_names = {
        field: names.get(field, declared.repository)
        for field, (_, declared) in record_of(type(part)).repositories.items()
    }
    part.app = host.app
    part.entity = subsystem.entity
    part.subsystem = subsystem
    part._membership = Membership(name, repository_names, ports={}, handles=[])
    subsystem.parts[name] = part
    subsystem._host = host


def membership(part: Part) -> Membership:
    """Returns what the engine knows of a part."""
    return part._membership


def added_ports(owner: object) -> dict[str, AddedPort]:
    """Returns the ports that a part has added, by name. A component or a repository has none."""
    return owner._membership.ports if isinstance(owner, Part) else {}


def is_running(part: Part) -> bool:
    """Returns whether a part is updated: its subsystem is enabled, and it has all it uses."""
    return part._running


def set_running(part: Part, running: bool) -> None:
    """Sets whether a part is updated, and hears events."""
    part._running = running


def set_enabled(subsystem: Subsystem, enabled: bool) -> None:
    """Sets a subsystem's `enabled` flag, and does nothing to its parts."""
    subsystem._enabled = enabled


def add_port(part: Part, name: str, carries: Any, default: Any, declared: Declaration) -> None:
    """Adds a port to a part, unless it has the same one already.

    Raises `ShardkitError` for a type that no port can carry, and `SceneError` for a bad name.
    """
    type_name = next((key for key, known in PORT_TYPES.items() if known == carries), None)
    if type_name is None:
        raise ShardkitError(f"a port carries bool, int, float, str, Vec2 or EntityRef: {carries}")
    ports = part._membership.ports
    if name in ports:
        existing = ports[name]
        if existing.type_name != type_name or existing.field.declaration.role != declared.role:
            raise SceneError(f"there is already another kind of port named '{name}'")
        return
    if not name.isidentifier() or name.startswith("_") or hasattr(part, name):
        raise SceneError(f"'{name}' cannot name a port: it is taken, or not one word")
    kind = kind_of(carries)
    value = kind.parse(default)
    ports[name] = AddedPort(type_name, Field(name, kind, declared, kind.encode(value)))
    object.__setattr__(part, name, value)
    if part._membership.started:
        part.app.mark_changed(part.entity)
        if kind.holds_entities:
            part.subsystem._host.note_references(part)


def fields_of(owner: Any) -> dict[str, Field]:
    """Returns the fields of any dataclass instance, with its derived values and added ports."""
    record = record_of(type(owner))
    added = added_ports(owner)
    if not added and not record.derived:
        return record.fields
    return record.fields | record.derived | {name: port.field for name, port in added.items()}


def describe_part(part: Part) -> str:
    """Returns words that name a part, its subsystem and its entity, for a message."""
    subsystem = part.subsystem
    name = part._membership.name
    return f"entity '{subsystem._entity_label}', subsystem '{subsystem.name}', part '{name}'"


def is_excused(part: Part, error: Exception) -> bool:
    """Returns whether an error that stopped a part is no fault of its code, and may be passed over.

    A part that has lost a component which `can_create` asked for carries on when that is back.
    What a stock part is refused, such as a prefab that names an entity which has gone, is only
    a warning, and that is issued here.
    """
    if not isinstance(error, SceneError) or not part.app.exists(part.entity):
        return False
    component_types = [type(component) for component in part.app.components(part.entity)]
    if call_part(part, "can_create", component_types):
        return True
    is_stock = type(part).__module__.startswith("shardkit.")
    if is_stock:
        part.subsystem._host.operations.guard(warn, f"{describe_part(part)}: {error}")
    return is_stock


def call_part(part: Part, method: str, *arguments: Any) -> Any:
    """Calls one of a part's methods, and returns its result.

    Raises `PartError` for any exception, but lets a `SceneError` from `declare_ports` or `reinit`
    through.
    """
    try:
        return getattr(part, method)(*arguments)
    except SceneError as error:
        if method in ("declare_ports", "reinit"):  # a refusal of the descriptor, not a fault
            raise
        raise PartError(part, method, error) from error
    except Exception as error:
        raise PartError(part, method, error) from error
