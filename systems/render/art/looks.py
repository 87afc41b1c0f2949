"""The procedural look of each material: a tile of brightness around 1, which repeats."""

import functools
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ...geometry import Floats

_SIZE = 256


def _noise(seed: int, width: float, height: float) -> Floats:
    """Returns noise with features of about that size, a mean of 0 and a deviation of 1.

    It is white noise blurred by way of its Fourier transform, so it repeats with no seam.
    """
    white = np.random.default_rng(seed).standard_normal((_SIZE, _SIZE))
    down = np.fft.fftfreq(_SIZE)[:, None]
    across = np.fft.rfftfreq(_SIZE)
    blur = np.exp(-((across * width) ** 2 + (down * height) ** 2) * 2)
    smooth = np.fft.irfft2(np.fft.rfft2(white) * blur)
    return np.asarray((smooth - smooth.mean()) / smooth.std())


def _specks(seed: int, size: float, above: float) -> Floats:
    """Returns 0, but rises to 1 in the spots where noise of that size is above a level."""
    return np.clip(_noise(seed, size, size) - above, 0, 0.4) / 0.4


def _diagonal_streaks(seed: int) -> Floats:
    y, x = np.indices((_SIZE, _SIZE))
    stripes = np.clip(_noise(seed, 9, 9)[0] - 0.5, 0, 0.3)
    return np.asarray(stripes[(x + y) % _SIZE] / 0.3)


def _wood() -> Floats:
    """Returns level boards, 16 pixels high, each with its own tone and a dark gap above it."""
    rows = np.arange(_SIZE)[:, None]
    rings = np.sin(rows * (2 * np.pi / 8) + _noise(1, 90, 14) * 2.4)
    fibres = _noise(3, 30, 1.2)
    board_tones = _noise(2, 1, 1)[rows // 16, 0] * 0.035
    gaps = np.select([rows % 16 == 0, rows % 16 == 1], [0.16, -0.06])
    return np.asarray(rings * 0.04 + fibres * 0.04 + board_tones - gaps)


_LOOKS: dict[str, Callable[[], Floats]] = {
    "plain": lambda: np.zeros((_SIZE, _SIZE)),
    "wood": _wood,
    "stone": lambda: _noise(4, 22, 16) * 0.035 + _noise(5, 4, 3) * 0.025 + _noise(6, 1, 1) * 0.02,
    "concrete": lambda: (
        _noise(7, 40, 40) * 0.02 + _noise(8, 1, 1) * 0.025 - _specks(9, 2.5, 2.1) * 0.18
    ),
    "dirt": lambda: (
        _noise(10, 50, 14) * 0.05
        + _noise(11, 2, 2) * 0.035
        + _specks(12, 7, 2.0) * 0.22
        - _specks(13, 4, 2.1) * 0.16
    ),
    "metal": lambda: _noise(14, 60, 1) * 0.025 + _noise(15, 200, 30) * 0.05,
    "glass": lambda: _diagonal_streaks(16) * 0.13,
    "ice": lambda: _noise(17, 30, 30) * 0.025 + (np.abs(_noise(18, 34, 24)) < 0.06) * 0.1,
}


@functools.cache
def brightness(look: str) -> NDArray[np.float32]:
    """Returns the shade of each pixel of a look, in a read-only tile whose mean is 1."""
    tile = _LOOKS[look]()
    shades: NDArray[np.float32] = (1 + tile - tile.mean()).astype(np.float32)
    shades.flags.writeable = False
    return shades
