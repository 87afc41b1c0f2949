"""The `Input` service, which gathers pygame events into what each tick sees of the devices."""

from collections.abc import Callable
from dataclasses import dataclass

import pygame

from ....ecs import App
from ....ecs.tick import Phase
from ....psr import Plain, Point, Vec2, record_of
from ....psr.fields import state
from .keys import codes_of
from .pads import MOST_AXES, Pads


def mouse_code(button: int) -> int:
    """Returns the code of a mouse button. It is negative, so that it can share a set with keys."""
    return -button


@dataclass
class DeviceState:
    """Holds what the next tick will see of the devices. It is the world's `shardkit_input`."""

    held: list[int] = state(
        [], "These keys are down, as pygame's codes. A mouse button is negative."
    )
    pressed: list[int] = state(
        [], "These keys went down since the last tick, so a tap between two ticks is not lost."
    )
    pointer: Vec2 | None = state(None, "The pointer is at this point on the screen.", unit="px")
    sticks: dict[int, list[float]] = state(
        {}, "These are the axes of each player's joystick.", min=-1, max=1
    )


class Input:
    """Tells what the keyboard, the mouse and joysticks did, as the running tick sees it."""

    def __init__(self) -> None:
        self.held: frozenset[int] = frozenset()
        """The keys that are down, or were at any time since the last tick."""
        self.pressed: frozenset[int] = frozenset()
        """The keys that went down since the last tick."""
        self.pointer: Vec2 | None = None
        """The pointer's position in the world, or None until the mouse has been seen."""
        self.to_world: Callable[[Point], Vec2] = lambda point: Vec2(point[0], point[1])
        """Converts a point on the screen to the world."""
        self.sticks: dict[int, list[float]] = {}
        """The axes of each joystick that is plugged in, by player."""
        self._devices = DeviceState()
        self._pads = Pads()
        self._codes_by_place: dict[int, set[int]] = {}
        self._are_sticks_dictated = False
        self._really_held: set[int] | None = None
        """The real keys that are down. A restore keeps these, so a snapshot's keys do not stick."""

    def take(self, event: pygame.event.Event) -> int | None:
        """Notes an event, and returns the code of the key or button that it is about, if any."""
        return next(iter(self._take(event)), None)

    def _take(self, event: pygame.event.Event) -> list[int]:
        """Notes an event, and returns every code that it is about, those that are down first."""
        is_click = event.type in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP)
        if (is_click or event.type == pygame.MOUSEMOTION) and hasattr(event, "pos"):
            self._devices.pointer = Vec2(*map(float, event.pos))
        if event.type == pygame.WINDOWFOCUSLOST:
            self._really_held = set()
        if is_click:
            changes = {mouse_code(event.button): event.type == pygame.MOUSEBUTTONDOWN}
        elif event.type in (pygame.KEYDOWN, pygame.KEYUP):
            changes = self._key_changes(event)
        else:
            changes = self._pads.take(event)
        for code, is_down in changes.items():
            self._note_key(code, is_down)
        return sorted(changes, key=changes.__getitem__, reverse=True)

    def _key_changes(self, event: pygame.event.Event) -> dict[int, bool]:
        """A key comes up under the codes that it went down with, even if the layout has changed."""
        codes = codes_of(event)
        place = codes[-1]
        if event.type == pygame.KEYDOWN:
            self._codes_by_place.setdefault(place, set()).update(codes)
            return dict.fromkeys(codes, True)
        return dict.fromkeys([*codes, *self._codes_by_place.pop(place, ())], False)

    def _note_key(self, code: int, is_down: bool) -> None:
        if self._really_held is None:
            self._really_held = set()
        held = self._really_held
        if not is_down:
            held.discard(code)
        elif code not in held:  # otherwise the keyboard is only repeating
            held.add(code)
            self._devices.pressed = sorted({*self._devices.pressed, code})
        self._devices.held = sorted(held)

    def _coming_sticks(self) -> dict[int, list[float]]:
        """Returns each player's axes for the next tick, twice as many for a mapped pad."""
        sticks = self._devices.sticks if self._are_sticks_dictated else self._pads.axes
        padding = [0.0] * MOST_AXES
        return {
            player: [*axes, *padding][: MOST_AXES * (1 + (len(axes) > MOST_AXES))]
            for player, axes in sticks.items()
        }

    def begin_tick(self, _: App, __: float) -> None:
        """Makes what has been gathered this tick's input. It runs in the `input` phase."""
        devices = self._devices
        if self._really_held is not None:
            devices.held = sorted(self._really_held)
        self.pressed = frozenset(devices.pressed)
        devices.pressed = []
        self.sticks = devices.sticks = self._coming_sticks()
        self.held = self.pressed.union(devices.held)
        self.pointer = None if devices.pointer is None else self.to_world(devices.pointer)

    def coming(self) -> Plain:
        """Returns what the next tick will see, as plain data for `dictate`.

        It is a list of the keys held, the keys pressed, the pointer's x and y on the screen and
        then in the world, and one `[player, *axes]` for each joystick.
        """
        devices = self._devices
        held = devices.held if self._really_held is None else sorted(self._really_held)
        pointers = None
        if devices.pointer is not None:
            pointers = [*devices.pointer, *self.to_world(devices.pointer)]
        sticks = [[player, *axes] for player, axes in self._coming_sticks().items()]
        return [held, devices.pressed, pointers, *sticks]

    def dictate(self, coming: Plain) -> None:
        """Makes the next tick see what `coming` gave, whatever the real devices say."""
        held, pressed, pointers, *sticks = coming
        self._really_held = None
        on_screen = pointers[:2] if pointers else pointers
        apply = self.prepare({"held": held, "pressed": pressed, "pointer": on_screen})
        apply()
        self._devices.sticks = {int(player): list(map(float, axes)) for player, *axes in sticks}
        self._are_sticks_dictated = True
        in_world = Vec2(*map(float, pointers[2:])) if pointers else Vec2()
        self.to_world = lambda _: in_world

    def save(self) -> Plain:
        """Returns what the next tick will see, for a snapshot."""
        data = record_of(DeviceState).encode(self._devices)
        return {name: value for name, value in data.items() if value or name != "sticks"}

    def prepare(self, data: Plain) -> Callable[[], None]:
        """Checks what `save` gave, and returns a function that puts it in place."""
        devices = record_of(DeviceState).parse(DeviceState(**data))
        return lambda: vars(self._devices).update(vars(devices))

    def clear(self) -> None:
        """Forgets the presses that no tick has seen."""
        self._devices.pressed = []


def take_codes(service: Input, event: pygame.event.Event) -> list[int]:
    """Passes an event to `Input`, and returns every code that a binding may know it by."""
    return service._take(event)


def open_pads(service: Input) -> None:
    """Opens every joystick, now and whenever one is plugged in."""
    service._pads.open_all()


def input_plugin(app: App) -> None:
    """Provides `Input`, and makes what it has gathered each tick's input."""
    service = Input()
    app.provide(service)
    repositories = {"shardkit_input": service._devices}
    app.register_store("input", service, local=True, repositories=repositories)
    app.add_system(service.begin_tick, Phase.INPUT, name="input")
