"""Any pad and any keyboard. The pads here are SDL's own virtual ones."""

import ctypes

import pygame
import pytest

import shardkit as sk
from shardkit.systems.control.input.pad_mapping import PadMapping

SDL_BUTTONS = "a b x y back guide start ls rs lb rb up down left right".split()  # noqa: SIM905
SDL_AXES = ["x", "y", "rx", "ry", "lt", "rt"]


class Bench:
    """Plugs pads in and out, and passes their events to an engine."""

    def __init__(self, engine):
        self.engine = engine
        self.sdl = ctypes.CDLL(pygame.base.__file__)
        self.sdl.SDL_JoystickOpen.restype = ctypes.c_void_p
        self.plugged = []

    def play(self):
        for _ in range(2):
            for event in pygame.event.get():
                self.engine.process_event(event)
            self.engine.step()

    def plug(self, kind=1):
        index = self.sdl.SDL_JoystickAttachVirtual(kind, 6, 15, 0)
        pad = ctypes.c_void_p(self.sdl.SDL_JoystickOpen(index))
        self.plugged.append(pad)
        self.play()
        return pad

    def unplug(self, pad):
        instance = self.sdl.SDL_JoystickInstanceID(pad)
        ids = map(self.sdl.SDL_JoystickGetDeviceInstanceID, range(pygame.joystick.get_count()))
        self.sdl.SDL_JoystickDetachVirtual(list(ids).index(instance))
        self.plugged.remove(pad)
        self.play()

    def press(self, pad, button, is_down=True):
        self.sdl.SDL_JoystickSetVirtualButton(pad, button, int(is_down))
        self.play()

    def push(self, pad, axis, value):
        self.sdl.SDL_JoystickSetVirtualAxis(pad, axis, ctypes.c_int16(value))
        self.play()


@pytest.fixture
def bench(engine):
    pygame.display.init()
    pygame.joystick.init()
    bench = Bench(engine)
    bench.sdl.SDL_SetHint(b"SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", b"1")
    yield bench
    for pad in list(bench.plugged):
        bench.unplug(pad)


def device(engine, name="hero", **part):
    engine.spawn(name=name, subsystems={"s": {"it": part}})
    return lambda output: engine.get(f"{name}/s/it.{output}")


def test_a_name_is_the_same_control_on_any_pad_and_a_number_is_its_own(bench):
    buttons = {f"is_{name}": [name] for name in SDL_BUTTONS} | {"sixth": [6]}
    read = device(bench.engine, type="joystick", buttons=buttons)
    pad = bench.plug()
    for number, name in enumerate(SDL_BUTTONS):
        bench.press(pad, number)
        assert [other for other in SDL_BUTTONS if read(f"is_{other}")] == [name]
        assert read("sixth") == (number == 6)
        bench.press(pad, number, False)


def test_a_trigger_goes_from_0_to_1_by_name_and_by_number(bench):
    axes = {"gas": "rt", "fifth": 5, "look": "rx"}
    read = device(bench.engine, type="joystick", axes=axes, buttons={"fire": ["rt"]})
    pad = bench.plug()
    outputs = ["gas", "fifth", "fire", "active"]
    bench.push(pad, SDL_AXES.index("rt"), 32767)
    assert list(map(read, outputs)) == [1, 1, True, True]
    bench.push(pad, SDL_AXES.index("rt"), -32768)
    assert list(map(read, outputs)) == [0, 0, False, False]
    bench.push(pad, SDL_AXES.index("rx"), -32768)
    assert read("look") == -1


def test_a_pad_that_comes_back_goes_to_the_player_who_had_it(bench):
    reads = [
        device(bench.engine, f"p{player}", type="joystick", player=player, buttons={"go": [0]})
        for player in (0, 1)
    ]
    first, second = bench.plug(kind=1), bench.plug(kind=2)
    bench.unplug(first)
    bench.press(second, 0)
    assert [read("go") for read in reads] == [False, True]
    bench.unplug(second)
    bench.plug(kind=2)
    assert [read("connected") for read in reads] == [False, True]


def test_any_pad_hears_start_by_its_name(bench):
    any_pad = sk.AnyPad()
    bench.engine = sk.Engine()
    pressed = []
    bench.engine.process_event = lambda event: pressed.extend(any_pad.take(event))
    bench.press(bench.plug(), SDL_BUTTONS.index("start"))
    assert pressed == ["start"]


def test_a_mapping_may_use_hats_and_halves_of_axes():
    entries = {
        "dpdown": "h0.4",
        "dpleft": "-a3",
        "-leftx": "b1",
        "lefty": "a1~",
        "lefttrigger": "+a2",
    }
    mapping = PadMapping(entries | {"crc": "12ab", "misc1": "b9"})

    def after(kind, **fields):
        return {name: value for name, _, value in mapping.take(pygame.event.Event(kind, fields))}

    assert after(pygame.JOYHATMOTION, hat=0, value=(1, -1)) == {"down": 1}
    assert after(pygame.JOYAXISMOTION, axis=3, value=-1) == {"left": 1}
    assert after(pygame.JOYAXISMOTION, axis=1, value=0.5) == {"y": -0.5}
    assert after(pygame.JOYAXISMOTION, axis=2, value=-1) == {"lt": 0}
    assert after(pygame.JOYBUTTONDOWN, button=1) == {"x": -1}
    assert after(pygame.JOYBUTTONDOWN, button=9) == {}


def send(engine, kind, key, scancode):
    is_taken = engine.process_event(pygame.event.Event(kind, key=ord(key), scancode=scancode))
    engine.step()
    return is_taken


@pytest.mark.parametrize(
    ("binding", "typed", "place", "works"),
    [
        ("w", "\u0446", pygame.KSCAN_W, True),  # Russian
        ("w", "'", pygame.KSCAN_W, True),  # Hebrew
        ("w", "z", pygame.KSCAN_W, False),  # French
        ("w", "w", pygame.KSCAN_Z, True),
        ("place_w", "z", pygame.KSCAN_W, True),
        ("place_w", "w", pygame.KSCAN_Z, False),
        ("1", "&", pygame.KSCAN_1, True),
        ("m", ",", pygame.KSCAN_M, False),
    ],
)
def test_a_key_is_known_by_its_letter_or_its_place(engine, binding, typed, place, works):
    read = device(engine, type="keyboard", buttons={"go": [binding]})
    assert send(engine, pygame.KEYDOWN, typed, place) == read("go") == works
    send(engine, pygame.KEYUP, "q", place)  # as if the layout had been switched meanwhile
    assert not read("go")
