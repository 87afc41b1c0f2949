"""A progress bar, on stderr."""

import sys

_WIDTH = 30


class Progress:
    """Shows a progress bar for the length of a `with` block. Call it with the amount done."""

    def __init__(self, label: str, total: int) -> None:
        self._label = label
        self._total = max(total, 1)
        self._shown = -1

    def __call__(self, done: int) -> None:
        filled = _WIDTH * done // self._total
        if filled != self._shown:
            self._shown = filled
            bar = f"[{'#' * filled:{_WIDTH}}] {100 * done // self._total:3}%"
            print(f"\r{self._label} {bar}", end="", file=sys.stderr, flush=True)

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        if self._shown >= 0:
            print(file=sys.stderr)
