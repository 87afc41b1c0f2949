"""The Space of an engine that borrows none."""

import ctypes
import weakref
from collections.abc import Iterable

import pymunk


def own_space() -> pymunk.Space:
    space = pymunk.Space()
    space.solver_mode = pymunk.SolverMode.BASELINE  # the others depend on the CPU
    space.sleep_time_threshold = 0.5
    weakref.finalize(space, _outlive_python, weakref.ref(space))
    return space


def _outlive_python(reference: weakref.ref[pymunk.Space]) -> None:
    """pymunk crashes if a Space is freed late in Python's shutdown, as one is that some cache
    still leads to. So a Space that is alive at exit is left for the system to free."""
    if (space := reference()) is not None and hasattr(ctypes, "pythonapi"):
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(space))


def forget_contacts(space: pymunk.Space, ours: Iterable[pymunk.Shape]) -> None:
    """For a Space that is given up. Freeing each of its shapes would scan all of its contacts, and
    run a host's `separate` handlers at whatever moment the collector chose."""
    nothing = pymunk.ShapeFilter(mask=0)
    for shape in ours:
        shape.filter = nothing
    space.collision_persistence = 0
    space.step(1e-12)
