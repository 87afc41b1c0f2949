"""Gathers pygame events into what each tick sees of the keyboard, the mouse and joysticks."""

from collections.abc import Callable
from dataclasses import dataclass

import pygame

from ....ecs import App
from ....ecs.tick import Phase
from ....psr import Plain, Point, Vec2, record_of
from ....psr.fields import state
from .pads import MOST_AXES, Pads


def mouse_code(button: int) -> int:
    """Mouse buttons share the sets of keys, as negative numbers."""
    return -button


@dataclass
class DeviceState:
    """The world's `shardkit_input`: what the next tick will see."""

    held: list[int] = state([], "pygame's key codes; a mouse button is negative.")
    pressed: list[int] = state([], "Since the last tick, so that a tap between two is not lost.")
    pointer: Vec2 | None = state(None, "On the screen.", unit="px")
    sticks: dict[int, list[float]] = state(
        {}, "By player: the axes of each joystick.", min=-1, max=1
    )


class Input:
    """What the keyboard, the mouse and joysticks did, as the running tick sees it."""

    def __init__(self) -> None:
        self.held: frozenset[int] = frozenset()
        """In this tick: the keys that are down, or were at any time since the last one."""
        self.pressed: frozenset[int] = frozenset()
        self.pointer: Vec2 | None = None
        """In the world. None until the mouse has been seen."""
        self.to_world: Callable[[Point], Vec2] = lambda point: Vec2(point[0], point[1])
        self.sticks: dict[int, list[float]] = {}
        """By player: the axes of each joystick that is plugged in."""
        self._devices, self._pads = DeviceState(), Pads()
        self._are_sticks_dictated = False
        self._really_held: set[int] | None = None
        """Outlasts a restore, so that a key which was down in the snapshot does not stick."""

    def take(self, event: pygame.event.Event) -> int | None:
        """Notes an event. Returns the key or button that it is about."""
        mouse = event.type in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP)
        if (mouse or event.type == pygame.MOUSEMOTION) and hasattr(event, "pos"):
            self._devices.pointer = Vec2(*map(float, event.pos))
        if event.type == pygame.WINDOWFOCUSLOST:
            self._really_held = set()
        if mouse or event.type in (pygame.KEYDOWN, pygame.KEYUP):
            is_down = event.type in (pygame.KEYDOWN, pygame.MOUSEBUTTONDOWN)
            changes = {mouse_code(event.button) if mouse else event.key: is_down}
        else:
            changes = self._pads.take(event)
        for code, is_down in changes.items():
            held = self._really_held = self._really_held or set()
            if not is_down:
                held.discard(code)
            elif code not in held:  # or it is the keyboard repeating
                held.add(code)
                self._devices.pressed = sorted({*self._devices.pressed, code})
            self._devices.held = sorted(held)
        return max(changes, key=changes.__getitem__, default=None)

    def _coming_sticks(self) -> dict[int, list[float]]:
        own = self._devices.sticks if self._are_sticks_dictated else self._pads.axes
        return {player: [*axes, *[0.0] * MOST_AXES][:MOST_AXES] for player, axes in own.items()}

    def begin_tick(self, _: App, __: float) -> None:
        """The system of the `input` phase: what has been gathered becomes this tick's."""
        devices = self._devices
        if self._really_held is not None:
            devices.held = sorted(self._really_held)
        self.pressed, devices.pressed = frozenset(devices.pressed), []
        self.sticks = devices.sticks = self._coming_sticks()
        self.held = self.pressed.union(devices.held)
        self.pointer = devices.pointer and self.to_world(devices.pointer)

    def coming(self) -> Plain:
        """What the next tick will see: keys held and pressed, the pointer twice, and sticks."""
        devices = self._devices
        held = devices.held if self._really_held is None else sorted(self._really_held)
        pointers = devices.pointer and [*devices.pointer, *self.to_world(devices.pointer)]
        sticks = [[player, *axes] for player, axes in self._coming_sticks().items()]
        return [held, devices.pressed, pointers, *sticks]

    def dictate(self, coming: Plain) -> None:
        """Makes the next tick see what `coming` gave, whatever the real devices say."""
        held, pressed, pointers, *sticks = coming
        self._really_held = None
        self.prepare({"held": held, "pressed": pressed, "pointer": pointers and pointers[:2]})()
        self._devices.sticks = {int(player): list(map(float, axes)) for player, *axes in sticks}
        self._are_sticks_dictated = True
        in_world = Vec2(*map(float, pointers[2:])) if pointers else Vec2()
        self.to_world = lambda _: in_world

    def save(self) -> Plain:
        """As a `Store`: what the next tick will see."""
        data = record_of(DeviceState).encode(self._devices)
        return {name: own for name, own in data.items() if own or name != "sticks"}

    def prepare(self, data: Plain) -> Callable[[], None]:
        """As a `Store`: reads what `save` gave."""
        devices = record_of(DeviceState).parse(DeviceState(**data))
        return lambda: vars(self._devices).update(vars(devices))

    def clear(self) -> None:
        """As a `Store`: forgets the presses that no tick has seen."""
        self._devices.pressed = []


def open_pads(own: Input) -> None:
    own._pads.open_all()


def input_plugin(app: App) -> None:
    """Provides `Input`, and makes what it has gathered each tick's input."""
    app.provide(own := Input())
    app.register_store("input", own, local=True, repositories={"shardkit_input": own._devices})
    app.add_system(own.begin_tick, Phase.INPUT, name="input")
