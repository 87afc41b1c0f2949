"""The cutter's beam, which fades after it has cut."""

import pygame

from shardkit import BeamEvent, Camera, Engine, RestoreEvent

from .palette import PAPER, TEAL

_TICKS = 16


class Beams:
    def __init__(self, engine: Engine, camera: Camera) -> None:
        self._engine = engine
        self._camera = camera
        self._beams: list[tuple[int, BeamEvent]] = []
        engine.on(BeamEvent, lambda event: self._beams.append((engine.tick, event)))
        engine.on(RestoreEvent, lambda _: self._beams.clear())

    def draw(self, surface: pygame.Surface) -> None:
        now = self._engine.tick
        self._beams = [(tick, beam) for tick, beam in self._beams if 0 <= now - tick < _TICKS]
        for tick, beam in self._beams:
            ends = self._camera.to_screen(beam.start), self._camera.to_screen(beam.end)
            width = 1 + 7 * (_TICKS - now + tick) // _TICKS
            pygame.draw.line(surface, TEAL, *ends, width)
            pygame.draw.line(surface, PAPER, *ends, max(width - 4, 1))
