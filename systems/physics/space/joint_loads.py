"""How hard each joint is pulled and twisted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pymunk

from ....psr import Plain
from ....psr.fields import state

_GREATEST_LOAD = 1e38
"""A load is saved as a float32, which holds little more."""


def load_of(constraints: Sequence[pymunk.Constraint], dt: float) -> tuple[float, float]:
    """Returns a joint's force and torque in the last step. Its first constraint is what pulls."""
    if not (constraints and dt):
        return 0.0, 0.0
    sizes = (abs(constraint.impulse) / dt for constraint in constraints)
    # Unlike `min`, this also replaces NaN.
    pull, *twists = (size if size < _GREATEST_LOAD else _GREATEST_LOAD for size in sizes)
    return pull, max(twists, default=0.0)


@dataclass
class KeptLoads:
    """The world's repository `shardkit_joint_loads`."""

    by_joint: dict[int, list[float]] = state(
        {},
        "A joint whose constraints are too new to have been stepped carries this force and torque.",
    )


class JointLoadStore:
    """The `Store` that takes the loads across a restore, and to mirrors."""

    def __init__(
        self, kept: KeptLoads, all_loads: Callable[[], dict[int, Sequence[float]]]
    ) -> None:
        self._kept = kept
        self._all_loads = all_loads

    def save(self) -> Plain:
        """Returns the loads of the joints that carry any."""
        loads = {joint: load for joint, load in sorted(self._all_loads().items()) if any(load)}
        return {
            "joints": np.array(list(loads), np.int64),
            "loads": np.array(list(loads.values()), np.float32).reshape(-1, 2),
        }

    def prepare(self, data: Plain) -> Callable[[], None]:
        """Reads what `save` returned, and returns a function that puts it in place."""
        loads = np.abs(np.asarray_chkfinite(data["loads"], float)).reshape(-1, 2).tolist()
        by_joint = dict(zip(map(int, data["joints"]), loads, strict=True))
        return lambda: setattr(self._kept, "by_joint", by_joint)

    def clear(self) -> None:
        """Forgets the kept loads."""
        self._kept.by_joint = {}
