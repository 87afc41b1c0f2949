"""Muzzle flashes, beams, shake and jingles. None of them changes what happens."""

import contextlib

import numpy as np
import pygame

from shardkit import (
    BeamEvent,
    Camera,
    Color,
    Engine,
    ExplosionEvent,
    FireEvent,
    MatchEvent,
    ParticleSystem,
    RestoreEvent,
    SplitEvent,
)

from .palette import PAPER, TEAL

_FLASH = ParticleSystem(
    lifetime=0.22,
    lifetime_spread=0.5,
    draw="discs",
    colors=(Color(255, 246, 200), Color(242, 184, 75), Color(150, 130, 140)),
    alphas=(1.0, 0.6, 0.0),
    sizes=(7.0, 17.0),
    gravity=0.0,
)
_BEAM_TICKS = 16
_TUNES = {True: (0, 4, 7, 12, 12), False: (3, 2, 0, -5, -5)}
"""For a win and a loss, in semitones."""


class Effects:
    def __init__(self, engine: Engine, camera: Camera) -> None:
        self._engine = engine
        self._camera = camera
        self._beams: list[tuple[int, BeamEvent]] = []
        engine.on(FireEvent, self._flash)
        engine.on(BeamEvent, lambda event: self._beams.append((engine.tick, event)))
        engine.on(RestoreEvent, lambda _: self._beams.clear())
        engine.on(ExplosionEvent, lambda event: self._shake(event.radius / 14))
        engine.on(SplitEvent, lambda event: self._shake(len(event.pieces) / 5))
        engine.on(MatchEvent, lambda event: _play_tune(_TUNES[event.won]))

    def _shake(self, pixels: float) -> None:
        if pixels > 1:
            self._camera.shake(min(pixels, 7), 0.3)

    def _flash(self, event: FireEvent) -> None:
        random = self._engine.random("flashes")
        speeds = np.outer(random.random(9) * 0.3, event.velocity) + random.normal(0, 30, (9, 2))
        self._engine.particles.throw(_FLASH, [event.position] * 9, speeds, drag=9)

    def draw(self, surface: pygame.Surface) -> None:
        now = self._engine.tick
        self._beams = [(tick, beam) for tick, beam in self._beams if 0 <= now - tick < _BEAM_TICKS]
        for tick, beam in self._beams:
            ends = self._camera.to_screen(beam.start), self._camera.to_screen(beam.end)
            width = 1 + 7 * (_BEAM_TICKS - now + tick) // _BEAM_TICKS
            pygame.draw.line(surface, TEAL, *ends, width)
            pygame.draw.line(surface, PAPER, *ends, max(width - 4, 1))


def _play_tune(notes: tuple[int, ...]) -> None:
    with contextlib.suppress(pygame.error, NotImplementedError):  # there is no mixer
        if (mixer := pygame.mixer.get_init()) and mixer[1] == -16:
            time = np.arange(int(mixer[0] * 0.13)) / mixer[0]
            fade = np.minimum(time * 200, 1) * (1 - time / time[-1]) ** 0.6
            waves = [np.sin(2 * np.pi * 392 * 2 ** (note / 12) * time) * fade for note in notes]
            samples = (np.concatenate(waves) * 7000).astype(np.int16).repeat(mixer[2])
            pygame.mixer.Sound(buffer=samples.tobytes()).play()
