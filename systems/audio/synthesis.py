"""The stock sounds: bursts of shaped noise with a few ringing tones, made when first needed."""

import functools
import io
import itertools
import wave
from typing import NamedTuple

import numpy as np

from ..geometry import Floats

_RATE = 22_050


class _Voice(NamedTuple):
    band: tuple[float, float]
    """Of its noise, in Hz."""
    tones: tuple[float, ...]
    ring: float
    """Seconds in which its tones fade."""


VOICES = {
    "plain": _Voice((150, 1800), (210,), 0.03),
    "wood": _Voice((250, 3200), (190, 410, 730), 0.035),
    "stone": _Voice((70, 1700), (110,), 0.03),
    "concrete": _Voice((60, 1300), (85,), 0.035),
    "dirt": _Voice((40, 550), (), 0.03),
    "metal": _Voice((900, 5000), (440, 1130, 1870, 2950), 0.2),
    "glass": _Voice((3000, 9500), (2650, 4100, 6300), 0.07),
    "ice": _Voice((1500, 7000), (1500, 2700), 0.03),
    "blast": _Voice((25, 420), (48,), 0.16),
    "shot": _Voice((60, 900), (72, 140), 0.07),
    "beam": _Voice((2500, 7000), (880, 1320, 1333), 0.12),
}


JINGLES = {
    "coin": (988, 1319, 1319),
    "key": (784, 988, 1175, 1568, 1568),
    "jump": (330, 440, 587),
    "hurt": (247, 185, 139),
    "click": (1200,),
    "win": (523, 523, 659, 659, 784, 784, 1047, 1047, 1047, 1047),
    "lose": (392, 392, 392, 330, 330, 330, 262, 262, 262, 196, 196, 196, 196),
}
"""In Hz, a fifteenth of a second each."""


def _jingle(notes: tuple[int, ...]) -> Floats:
    phase = 2 * np.pi * np.cumsum(np.repeat(notes, _RATE // 15)) / _RATE
    share = np.linspace(0, 1, len(phase))
    return np.asarray((np.sin(phase) + np.sin(3 * phase) / 4) * np.minimum(share * 200, 1 - share))


def _knock(voice: _Voice, seconds: float, decay: float, random: np.random.Generator) -> Floats:
    time = np.arange(int(seconds * _RATE)) / _RATE
    pitch, (low, high) = random.uniform(0.8, 1.25), voice.band
    size = 1 << (len(time) - 1).bit_length()  # of which the transform is many times quicker
    frequencies = np.fft.rfftfreq(size, 1 / _RATE) / pitch + 1
    shape = 1 / (1 + (low / frequencies) ** 4) / (1 + (frequencies / high) ** 2)
    noise = np.fft.irfft(random.standard_normal(size + 2).view(complex) * shape)[: len(time)]
    tones = sum(
        np.sin(2 * np.pi * tone * pitch * time) / rank for rank, tone in enumerate(voice.tones, 1)
    )
    sound = noise / noise.std() * np.exp(-time / decay) + tones * np.exp(-time / voice.ring)
    return np.asarray(sound * np.minimum(time * 1000, 1) * np.minimum((seconds - time) * 50, 1))


def synthesize(look: str, breaking: bool, variant: int) -> io.BytesIO:
    """A WAV file, which the mixer converts to whatever format the host has chosen."""
    return io.BytesIO(_wav(look, breaking, variant))


@functools.cache
def _wav(look: str, breaking: bool, variant: int) -> bytes:
    voice, random = VOICES.get(look, VOICES["plain"]), np.random.default_rng(variant)
    if look in JINGLES:
        sound = _jingle(JINGLES[look])
    elif look == "blast":
        sound = _knock(voice, 0.9, 0.17, random)
    elif not breaking:
        sound = _knock(voice, 0.1 + 2 * voice.ring, 0.02, random)
    else:  # a crack, and then the pieces
        sound = _knock(voice, 0.65, 0.06, random)
        pieces = itertools.cycle([_knock(voice, 0.18, 0.015, random) for _ in range(3)])
        for delay, piece in zip(random.uniform(0.02, 0.4, 6), pieces, strict=False):
            start = int(delay * _RATE)
            sound[start : start + len(piece)] += piece * (0.6 - delay)
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, _RATE, 0, "NONE", ""))
        writer.writeframes((sound / np.abs(sound).max() * 28_000).astype("<i2").tobytes())
    return file.getvalue()
