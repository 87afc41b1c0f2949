"""Sounds that a game asks for by name."""

from dataclasses import dataclass
from typing import Annotated, Any

from ...psr import Plain, Reading, param, unknown
from ...psr.scalars import File
from .synthesis import JINGLES, VOICES

STOCK_SOUNDS = (*JINGLES, *VOICES)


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
