"""What is done around each step of the Space."""

from .resuming import RestoredContactFilter as RestoredContactFilter
from .settling import (
    CALM_SPEED as CALM_SPEED,
    CALM_TIME as CALM_TIME,
    SettledEvent as SettledEvent,
    is_anything_moving as is_anything_moving,
)
from .sleep_skip import SleepSkip as SleepSkip
from .solver_warmup import SolverWarmup as SolverWarmup
from .sweeping import sweep as sweep
