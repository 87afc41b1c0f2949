"""Sounds that a game asks for by name."""

from dataclasses import dataclass
from typing import Annotated, Any

from ...psr import Plain, Reading, param, unknown
from ...psr.scalars import File
from .synthesis import JINGLES, VOICES

STOCK_SOUNDS = (*JINGLES, *VOICES)


class _SoundName(File):
    def describe(self) -> str:
        return "a sound file's path, or one of " + ", ".join(STOCK_SOUNDS)

    def read(self, value: Any, reading: Reading) -> Plain:
        if isinstance(value, str) and "." not in value:
            if value not in STOCK_SOUNDS:
                raise unknown("stock sound", value, STOCK_SOUNDS)
            return str(value)
        return super().read(value, reading)


SoundName = Annotated[str, _SoundName()]


@dataclass(frozen=True)
class SoundEvent:
    """Emit it to play a stock sound or a file, here and on mirrors."""

    sound: SoundName
    volume: float = param(0.6, min=0, max=1)
