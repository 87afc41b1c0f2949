"""Plays the loudest of each tick's sounds, and those asked for by name, if the mixer is on."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import pygame

from ...ecs import App, ReloadEvent, TickEndEvent
from ...psr import Plain, Reading, SceneError, fixed_fields, param, unknown
from ...psr.scalars import File
from ..control import BeamEvent, FireEvent
from ..destruction import CutEvent, Destruction, ExplosionEvent, SplitEvent
from ..materials import Material, MaterialName
from ..physics import Body, Physics
from .synthesis import JINGLES, VOICES, synthesize

if TYPE_CHECKING:
    from pygame.mixer import Channel, Sound

STOCK_SOUNDS = (*JINGLES, *VOICES)
_VARIANTS = 3
"""Each stock sound has this many variants, which take turns from tick to tick."""
_SOUNDS_MADE_AHEAD = [
    (name, breaking, variant)
    for variant in range(_VARIANTS)
    for breaking in (True, False)
    for name in VOICES
]
_DEFAULT_TOUGHNESS = Material().toughness
_SILENT_ENERGY = 8e3
_LOUDEST_ENERGY = 8e6
"""Between these two energies, which are at pixel scale, volume goes with the logarithm."""
_QUIETEST_PLAYED = 0.02
_QUIETEST_BREAK = 0.2
_SHOT_LOUDNESS = 0.55
_LOUDEST_KNOCK = 0.6


class _SoundName(File):
    """Reads a field that names a sound. A name with no dot is a stock sound, and not a file."""

    def describe(self) -> str:
        """Returns what an error says was expected."""
        return "a sound file's path, or one of " + ", ".join(STOCK_SOUNDS)

    def read(self, value: Any, reading: Reading) -> Plain:
        """Returns a stock sound's name or a file's path. Raises `SceneError` for neither."""
        if isinstance(value, str) and "." not in value:
            if value not in STOCK_SOUNDS:
                raise unknown("stock sound", value, STOCK_SOUNDS)
            return str(value)
        return super().read(value, reading)


SoundName = Annotated[str, _SoundName()]
"""The type of a field that names a stock sound or a sound file."""


@dataclass(frozen=True)
class SoundEvent:
    """Emit it to play a stock sound or a file, here and on mirrors."""

    sound: SoundName
    """The name of a stock sound, or the path of a file."""
    volume: float = param(
        0.6, "It plays this loud, from 0 to 1, before `Audio.volume` applies.", min=0, max=1
    )


def _mixer_format() -> Any:
    """Returns the format of pygame's mixer, or None if that is not running."""
    try:
        return pygame.mixer.get_init()
    except NotImplementedError:  # a pygame that was built without one
        return None


@dataclass(frozen=True)
class _ImpactSound:
    """The sound of an impact, as mirrors are told of it."""

    __shardkit_checked__ = True

    material: MaterialName
    loudness: float


class _Request(NamedTuple):
    """A sound that has been asked for."""

    name: str
    """The stock sound, such as a material's look."""
    breaking: bool
    file: str | None = None
    """A file to play instead of the stock sound."""


class _Playing(NamedTuple):
    """A sound that we have started, and the channel that it got."""

    volume: float
    channel: "Channel"
    sound: "Sound"


@fixed_fields
class Audio:
    """Plays the sounds of breaks, impacts, explosions and shots. It is `engine.audio`.

    It is no part of the simulation, and it never starts the mixer or takes a busy channel.
    """

    volume: float
    voices: int

    def __init__(self, app: App) -> None:
        self.volume = 0.7
        """The volume of all its sounds, from 0, which is silent, to 1."""
        self.voices = 4
        """The most sounds that play at once. A louder one takes the place of the quietest."""
        self._app = app
        self._physics = app.service(Physics)
        self._format: Any = None
        """The mixer's format when the sounds were loaded."""
        self._sounds: dict[Any, Sound] = {}
        """The loaded sounds, by their paths or by the arguments of `synthesize`."""
        self._playing: list[_Playing] = []
        self._requests: dict[_Request, float] = {}
        """The sounds to play at this tick's end, each with its greatest loudness."""

    @property
    def playing(self) -> list[float]:
        """The volume of each voice that is sounding."""
        self._follow_mixer()
        self._playing = [
            voice
            for voice in self._playing
            if voice.channel.get_busy() and voice.channel.get_sound() is voice.sound
        ]
        return [voice.volume for voice in self._playing]

    def prepare(self) -> None:
        """Makes all the stock sounds now. Otherwise one is made in each quiet tick."""
        self._make_ahead(len(_SOUNDS_MADE_AHEAD))

    def _make_ahead(self, count: int) -> None:
        """Makes up to `count` of the stock sounds that are missing, if the mixer is running."""
        self._follow_mixer()
        if not self._format:
            return
        missing = (key for key in _SOUNDS_MADE_AHEAD if key not in self._sounds)
        for key in itertools.islice(missing, count):
            self._sounds[key] = pygame.mixer.Sound(synthesize(*key))

    def _follow_mixer(self) -> None:
        """Drops every sound if the host has stopped the mixer, or changed its format."""
        if _mixer_format() != self._format:
            self._format = _mixer_format()
            self._sounds = {}
            self._playing = []

    def _forget_sounds(self, _: ReloadEvent) -> None:
        """Drops the sounds that it has loaded, so that edited files are read again."""
        self._sounds = {}

    def _request(self, request: _Request, loudness: float) -> None:
        self._requests[request] = max(self._requests.get(request, 0.0), min(loudness, 1.0))

    def _loudness_of(self, energy: float) -> float:
        energy = max(energy * self._physics.pixels_per_unit**2, _SILENT_ENERGY)
        return math.log(energy / _SILENT_ENERGY) / math.log(_LOUDEST_ENERGY / _SILENT_ENERGY)

    def _hear_break(self, event: SplitEvent | CutEvent) -> None:
        material: Material = self._app.definition("materials", event.material)
        # This is the energy that the same break would take in the default material. So loudness
        # follows the length that broke, and glass does not break in silence.
        energy = event.strength * _DEFAULT_TOUGHNESS / min(material.toughness, 1e18)
        request = _Request(material.look, breaking=True, file=material.break_sound)
        self._request(request, max(self._loudness_of(energy), _QUIETEST_BREAK))

    def _hear_blast(self, event: ExplosionEvent) -> None:
        radius_in_pixels = event.radius * self._physics.pixels_per_unit
        self._request(_Request("blast", breaking=True), 0.3 + radius_in_pixels / 150)

    def _hear_shot(self, event: FireEvent | BeamEvent) -> None:
        name = "shot" if isinstance(event, FireEvent) else "beam"
        self._request(_Request(name, breaking=False), _SHOT_LOUDNESS)

    def _hear_sound(self, event: SoundEvent) -> None:
        if event.sound in STOCK_SOUNDS:
            request = _Request(event.sound, breaking=event.sound not in ("shot", "beam"))
        else:
            request = _Request("plain", breaking=False, file=event.sound)
        self._request(request, event.volume)

    def _hear_knock(self, knock: _ImpactSound) -> None:
        material = self._app.definition("materials", knock.material)
        request = _Request(material.look, breaking=False, file=material.impact_sound)
        self._request(request, knock.loudness * _LOUDEST_KNOCK)

    def _knocks(self) -> Iterator[_ImpactSound]:
        """Yields a sound for each body in this tick's hardest impacts."""
        hardest_first = sorted(self._physics.impacts, key=lambda impact: -impact.energy)
        for impact in hardest_first[: self.voices]:
            loudness = round(self._loudness_of(impact.energy), 2)
            for entity in impact.entities:
                body = self._app.try_component(entity, Body)
                if loudness and body is not None and body.material is not None:
                    yield _ImpactSound(body.material, loudness)

    def _end_tick(self, _: TickEndEvent) -> None:
        """Plays the loudest sounds that were asked for. Raises `SceneError` for a bad file."""
        if self._physics.impacts and self._app.is_heard(_ImpactSound):
            for knock in self._knocks():  # a mirror has no impacts of its own
                self._app.emit(knock)
        if (self._requests or self._physics.impacts) and self._is_audible():
            for knock in self._knocks():
                self._hear_knock(knock)
            loudest_first = sorted(self._requests.items(), key=lambda item: -item[1])
            for request, loudness in loudest_first:
                self._play(request, loudness * min(self.volume, 1.0))
        elif len(self._sounds) < len(_SOUNDS_MADE_AHEAD) and self._is_audible():
            self._make_ahead(1)
        self._requests.clear()

    def _is_audible(self) -> bool:
        return self.volume > 0 and bool(_mixer_format())

    def _play(self, request: _Request, volume: float) -> None:
        """Starts a sound, unless every voice is taken by one that is at least as loud."""
        volumes = self.playing
        if volume < _QUIETEST_PLAYED or self.voices < 1:
            return
        if len(volumes) >= self.voices:
            if min(volumes) >= volume:
                return
            quietest = self._playing.pop(volumes.index(min(volumes)))
            quietest.channel.stop()
        # A copy has a volume of its own. A channel's would stay for the host's next sound.
        sound = pygame.mixer.Sound(buffer=self._load(request).get_raw())
        sound.set_volume(volume)
        channel = sound.play()
        if channel is not None:
            self._playing.append(_Playing(volume, channel, sound))

    def _load(self, request: _Request) -> "Sound":
        """Returns a request's sound, which is read or made when it is first needed."""
        name, breaking, file = request
        key: Any = self._app.root / file if file else (name, breaking, self._app.tick % _VARIANTS)
        if key not in self._sounds:
            try:
                self._sounds[key] = pygame.mixer.Sound(str(key) if file else synthesize(*key))
            except (pygame.error, OSError) as error:
                # The stock sound stands in from now on, so that the error is raised only once.
                self._sounds[key] = pygame.mixer.Sound(synthesize(name, breaking, 0))
                raise SceneError(f"cannot read the sound '{key}': {error}") from None
        return self._sounds[key]


def audio_plugin(app: App) -> None:
    """Provides `Audio`. It needs `destruction_plugin` first."""
    app.service(Destruction)  # refuses an app without it
    audio = Audio(app)
    app.provide(audio)
    app.on(SplitEvent, audio._hear_break, local=True)
    app.on(CutEvent, audio._hear_break, local=True)
    app.on(ExplosionEvent, audio._hear_blast, local=True)
    app.on(FireEvent, audio._hear_shot, local=True)
    app.on(BeamEvent, audio._hear_shot, local=True)
    app.register_event("sound", SoundEvent)
    app.on(SoundEvent, audio._hear_sound, local=True)
    app.on(ReloadEvent, audio._forget_sounds)
    app.on(TickEndEvent, audio._end_tick, local=True)
    app.register_event("knock", _ImpactSound)
    if not app.simulates:
        app.on(_ImpactSound, audio._hear_knock, local=True)
