"""The stock sounds: bursts of shaped noise with a few ringing tones, made when first needed."""

import functools
import io
import itertools
import wave
from typing import NamedTuple

import numpy as np

from ..geometry import Floats

_RATE = 22_050
"""The samples in a second."""
_PEAK = 28_000
"""The loudest sample of each sound, a little under the most that 16 bits hold."""


class _Voice(NamedTuple):
    """How a material or a weapon sounds."""

    band: tuple[float, float]
    """The lowest and highest frequencies of its noise, in Hz."""
    tones: tuple[float, ...]
    """The frequencies at which it rings, the loudest first."""
    ring: float
    """The seconds in which its tones fade."""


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
"""The notes of each tune, in Hz. A note lasts a fifteenth of a second."""


def synthesize(name: str, breaking: bool, variant: int) -> io.BytesIO:
    """Returns a stock sound as a WAV file, which the mixer converts to the host's format.

    For a material's look, `breaking` chooses a break instead of a knock. Each `variant` sounds a
    little different.
    """
    return io.BytesIO(_wav(name, breaking, variant))


@functools.cache
def _wav(name: str, breaking: bool, variant: int) -> bytes:
    voice = VOICES.get(name, VOICES["plain"])
    random = np.random.default_rng(variant)
    if name in JINGLES:
        sound = _jingle(JINGLES[name])
    elif name == "blast":
        sound = _knock(voice, seconds=0.9, decay=0.17, random=random)
    elif breaking:
        sound = _crash(voice, random)
    else:
        sound = _knock(voice, seconds=0.1 + 2 * voice.ring, decay=0.02, random=random)
    samples = (sound / np.abs(sound).max() * _PEAK).astype("<i2")
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setnchannels(1)
        writer.setsampwidth(2)
        writer.setframerate(_RATE)
        writer.writeframes(samples.tobytes())
    return file.getvalue()


def _jingle(notes: tuple[int, ...]) -> Floats:
    """Returns a tune that starts at once and fades to its end."""
    phase = 2 * np.pi * np.cumsum(np.repeat(notes, _RATE // 15)) / _RATE
    progress = np.linspace(0, 1, len(phase))
    loudness = np.minimum(progress * 200, 1 - progress)
    return np.asarray((np.sin(phase) + np.sin(3 * phase) / 4) * loudness)


def _knock(voice: _Voice, seconds: float, decay: float, random: np.random.Generator) -> Floats:
    """Returns a burst of noise that fades in `decay` seconds, with the voice's tones over it."""
    time = np.arange(int(seconds * _RATE)) / _RATE
    pitch = random.uniform(0.8, 1.25)

    # The noise is a random spectrum, cut down to the voice's band.
    low, high = voice.band
    size = 1 << (len(time) - 1).bit_length()  # a power of two is many times quicker to transform
    frequencies = np.fft.rfftfreq(size, 1 / _RATE) / pitch + 1
    band_pass = 1 / (1 + (low / frequencies) ** 4) / (1 + (frequencies / high) ** 2)
    spectrum = random.standard_normal(size + 2).view(complex) * band_pass
    noise = np.fft.irfft(spectrum)[: len(time)]

    tones = sum(
        np.sin(2 * np.pi * tone * pitch * time) / rank for rank, tone in enumerate(voice.tones, 1)
    )
    sound = noise / noise.std() * np.exp(-time / decay) + tones * np.exp(-time / voice.ring)
    # Without these short fades, its two ends would click.
    fade_in = np.minimum(time * 1000, 1)
    fade_out = np.minimum((seconds - time) * 50, 1)
    return np.asarray(sound * fade_in * fade_out)


def _crash(voice: _Voice, random: np.random.Generator) -> Floats:
    """Returns a crack, and then the ever quieter knocks of six pieces."""
    sound = _knock(voice, seconds=0.65, decay=0.06, random=random)
    knocks = [_knock(voice, seconds=0.18, decay=0.015, random=random) for _ in range(3)]
    for delay, knock in zip(random.uniform(0.02, 0.4, 6), itertools.cycle(knocks)):
        start = int(delay * _RATE)
        sound[start : start + len(knock)] += knock * (0.6 - delay)
    return sound
