"""Plays the loudest of each tick's sounds, if the host has started pygame's mixer."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pygame

from ...ecs import App, ReloadEvent, TickEndEvent
from ...psr import SceneError, fixed_fields
from ..control import BeamEvent, FireEvent
from ..destruction import CutEvent, Destruction, ExplosionEvent, SplitEvent
from ..materials import Material, MaterialName
from ..physics import Body, Physics
from .sounds import STOCK_SOUNDS, SoundEvent
from .synthesis import VOICES, synthesize

if TYPE_CHECKING:
    from pygame.mixer import Channel, Sound

_VARIANTS = 3
_STOCK = [(look, kind, n) for n in range(_VARIANTS) for kind in (True, False) for look in VOICES]
_SILENT_ENERGY, _LOUDEST_ENERGY = 8e3, 8e6
"""At pixel scale. Between them, volume goes with the logarithm."""


def _mixer_format() -> Any:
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


@fixed_fields
class Audio:
    """It is no part of the simulation, and it never starts the mixer or takes a busy channel."""

    volume: float
    voices: int

    def __init__(self, app: App) -> None:
        self.volume = 0.7
        """From 0, silent, to 1."""
        self.voices = 4
        """The most that play at once. A louder sound takes the place of the quietest."""
        self._app = app
        self._physics = app.service(Physics)
        self._format: Any = None
        self._sounds: dict[Any, Sound] = {}
        self._playing: list[tuple[float, Channel, Sound]] = []
        self._wanted: dict[tuple[str, bool, str | None], float] = {}

    @property
    def playing(self) -> list[float]:
        """The volume of each voice that is sounding."""
        self._follow_mixer()
        self._playing = [
            row for row in self._playing if row[1].get_busy() and row[1].get_sound() is row[2]
        ]
        return [volume for volume, _, _ in self._playing]

    def _follow_mixer(self) -> None:
        if _mixer_format() != self._format:
            self._format, self._sounds, self._playing = _mixer_format(), {}, []

    def _want(self, look: str, breaking: bool, file: str | None, loudness: float) -> None:
        key = (look, breaking, file)
        self._wanted[key] = max(self._wanted.get(key, 0.0), min(loudness, 1.0))

    def _loudness(self, energy: float) -> float:
        energy = max(energy * self._physics.pixels_per_unit**2, _SILENT_ENERGY)
        return math.log(energy / _SILENT_ENERGY) / math.log(_LOUDEST_ENERGY / _SILENT_ENERGY)

    def hear_break(self, event: SplitEvent | CutEvent) -> None:
        """Asks for the sound of a material breaking, at the tick's end."""
        material: Material = self._app.definition("materials", event.material)
        # By the length that broke, or glass would break in silence.
        energy = event.strength * Material().toughness / min(material.toughness, 1e18)
        self._want(material.look, True, material.break_sound, max(self._loudness(energy), 0.2))

    def hear_blast(self, event: ExplosionEvent) -> None:
        """Asks for the sound of an explosion, at the tick's end."""
        self._want("blast", True, None, 0.3 + event.radius * self._physics.pixels_per_unit / 150)

    def hear_shot(self, event: FireEvent | BeamEvent) -> None:
        """Asks for the sound of a gun or a cutter, at the tick's end."""
        self._want("shot" if isinstance(event, FireEvent) else "beam", False, None, 0.55)

    def _hear_sound(self, event: SoundEvent) -> None:
        if event.sound in STOCK_SOUNDS:
            self._want(event.sound, event.sound not in ("shot", "beam"), None, event.volume)
        else:
            self._want("plain", False, event.sound, event.volume)

    def prepare(self) -> None:
        """Makes all the stock sounds now. Otherwise one is made in each quiet tick."""
        self._follow_mixer()
        self._make_ahead(len(_STOCK))

    def _make_ahead(self, count: int) -> None:
        missing = (key for key in _STOCK if key not in self._sounds)
        for key in itertools.islice(missing, count if self._format else 0):
            self._sounds[key] = pygame.mixer.Sound(synthesize(*key))

    def hear_knock(self, knock: _ImpactSound) -> None:
        """Asks for the sound of an impact, at the tick's end."""
        material = self._app.definition("materials", knock.material)
        self._want(material.look, False, material.impact_sound, knock.loudness * 0.6)

    def _knocks(self) -> Iterator[_ImpactSound]:
        for impact in sorted(self._physics.impacts, key=lambda each: -each.energy)[: self.voices]:
            loudness = round(self._loudness(impact.energy), 2)
            for body in (self._app.try_component(entity, Body) for entity in impact.entities):
                if loudness and body is not None and body.material is not None:
                    yield _ImpactSound(body.material, loudness)

    def end_tick(self, _: TickEndEvent) -> None:
        """Plays the loudest sounds that were asked for.

        Raises `SceneError` for an unreadable file.
        """
        if self._physics.impacts and self._app.is_heard(_ImpactSound):
            for knock in self._knocks():
                self._app.emit(knock)
        if (self._wanted or self._physics.impacts) and self.volume > 0 and _mixer_format():
            for knock in self._knocks():
                self.hear_knock(knock)
            for key, loudness in sorted(self._wanted.items(), key=lambda item: -item[1]):
                self._play(key, loudness * min(self.volume, 1.0))
        elif len(self._sounds) < len(_STOCK) and self.volume > 0 and _mixer_format():
            self._follow_mixer()
            self._make_ahead(1)
        self._wanted.clear()

    def _play(self, key: tuple[str, bool, str | None], volume: float) -> None:
        playing = self.playing
        if volume < 0.02 or self.voices < 1:
            return
        if len(playing) >= self.voices:
            if min(playing) >= volume:
                return
            self._playing.pop(playing.index(min(playing)))[1].stop()
        # A copy has a volume of its own. A channel's would stay for the host's next sound.
        sound = pygame.mixer.Sound(buffer=self._sound(*key).get_raw())
        sound.set_volume(volume)
        if (channel := sound.play()) is not None:
            self._playing.append((volume, channel, sound))

    def forget_sounds(self, _: ReloadEvent) -> None:
        """Drops the sounds that it has loaded, so that edited files are read again."""
        self._sounds = {}

    def _sound(self, look: str, breaking: bool, file: str | None) -> "Sound":
        key: Any = self._app.root / file if file else (look, breaking, self._app.tick % _VARIANTS)
        if key not in self._sounds:
            try:
                self._sounds[key] = pygame.mixer.Sound(str(key) if file else synthesize(*key))
            except (pygame.error, OSError) as error:
                self._sounds[key] = pygame.mixer.Sound(synthesize(look, breaking, 0))  # said once
                raise SceneError(f"cannot read the sound '{key}': {error}") from None
        return self._sounds[key]


def audio_plugin(app: App) -> None:
    """Provides `Audio`. It needs `destruction_plugin` first."""
    app.service(Destruction)  # refuses an app without it
    audio = Audio(app)
    app.provide(audio)
    app.on(SplitEvent, audio.hear_break, local=True)
    app.on(CutEvent, audio.hear_break, local=True)
    app.on(ExplosionEvent, audio.hear_blast, local=True)
    app.on(FireEvent, audio.hear_shot, local=True)
    app.on(BeamEvent, audio.hear_shot, local=True)
    app.register_event("sound", SoundEvent)
    app.on(SoundEvent, audio._hear_sound, local=True)
    app.on(ReloadEvent, audio.forget_sounds)
    app.on(TickEndEvent, audio.end_tick, local=True)
    app.register_event("knock", _ImpactSound)
    if not app.simulates:
        app.on(_ImpactSound, audio.hear_knock, local=True)
