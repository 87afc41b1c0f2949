"""How hard each joint is pulled and twisted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pymunk

from ....psr import Plain
from ....psr.fields import state


def carried_by(constraints: Sequence[pymunk.Constraint], dt: float) -> tuple[float, float]:
    """A joint's force and torque in the last step. Its first constraint is the one that pulls."""
    if not (constraints and dt):
        return 0.0, 0.0
    sizes = (abs(each.impulse) / dt for each in constraints)
    pull, *twists = (size if size < 1e38 else 1e38 for size in sizes)  # NaN too, and for float32
    return pull, max(twists, default=0.0)


@dataclass
class KeptLoads:
    """The world's `shardkit_joint_loads`."""

    by_joint: dict[int, list[float]] = state(
        {}, "The force and the torque of each whose constraints are too new to have been stepped."
    )


class JointLoadStore:
    """Takes the loads across a restore, and to mirrors."""

    def __init__(
        self, kept: KeptLoads, all_loads: Callable[[], dict[int, Sequence[float]]]
    ) -> None:
        self._kept, self._all_loads = kept, all_loads

    def save(self) -> Plain:
        loads = {joint: own for joint, own in sorted(self._all_loads().items()) if any(own)}
        return {
            "joints": np.array(list(loads), np.int64),
            "loads": np.array(list(loads.values()), np.float32).reshape(-1, 2),
        }

    def prepare(self, data: Plain) -> Callable[[], None]:
        loads = np.abs(np.asarray_chkfinite(data["loads"], float)).reshape(-1, 2).tolist()
        by_joint = dict(zip(map(int, data["joints"]), loads, strict=True))
        return lambda: setattr(self._kept, "by_joint", by_joint)

    def clear(self) -> None:
        self._kept.by_joint = {}
