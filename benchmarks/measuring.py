"""Timing two things fairly, and printing the result."""

import importlib
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pygame

Trial = Callable[[], Callable[[], object]]
"""Sets up, untimed, and returns the work to time."""


@dataclass(frozen=True)
class Size:
    scale: int
    quick: bool

    def of(self, usual: int, quick: int) -> int:
        return quick if self.quick else usual * self.scale

    def rounds(self, usual: int) -> int:
        return 2 if self.quick else max(usual // self.scale, 3)


@dataclass(frozen=True)
class Result:
    case: str
    baseline: str
    samples: list[float]
    baseline_samples: list[float]
    target: float | None = None
    """The most that the ratio of the medians should be."""
    unit: str = "ms"

    def row(self) -> str:
        median = np.median(self.samples)
        baseline_median = np.median(self.baseline_samples)
        verdict = ""
        if self.target is not None:
            verdict = f"{self.target:g}" + (
                "" if median / baseline_median <= self.target else ", missed"
            )
        cells = (
            self.case,
            f"{_figure(median)} {self.unit}",
            _figure(np.percentile(self.samples, 99)),
            self.baseline,
            f"{_figure(baseline_median)} {self.unit}",
            f"{median / baseline_median:.2f}",
            verdict,
        )
        return "| " + " | ".join(cells) + " |"


def _figure(value: float) -> str:
    return f"{value:.3g}" if value < 999 else f"{float(f'{value:.3g}'):,.0f}"


HEADER = "| case | median | 99th | baseline | its median | ratio | target |\n" + "|---" * 7 + "|"


def in_turn(rounds: int, *trials: Trial) -> list[list[float]]:
    """Milliseconds for each trial. Taking turns spreads the machine's moods over all of them."""
    times: list[list[float]] = [[] for _ in trials]
    for _ in range(rounds):
        for trial, trial_times in zip(trials, times, strict=True):
            work = trial()
            start = time.perf_counter()
            made = work()  # kept, so that freeing it is not timed
            trial_times.append((time.perf_counter() - start) * 1000)
            del made, work
    return times


def timed(work: Callable[[], object]) -> float:
    """In milliseconds."""
    return in_turn(1, lambda: work)[0][0]


def require(agreed: bool, what: str) -> None:
    if not agreed:
        raise SystemExit(f"the two sides did not do the same work: {what}")


def repeated(*works: Callable[[], object]) -> list[Trial]:
    """Trials that need no setting up."""
    return [lambda work=work: work for work in works]


def print_suite(name: str, size: Size) -> None:
    pygame.display.set_mode((1280, 720))  # as a game has, so that a level is set aside from the GC
    for result in importlib.import_module(f".{name}", __package__).run(size):
        print(result.row(), flush=True)
