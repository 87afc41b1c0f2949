"""Lifts light bodies that heavy ones press into a floor, and finds debris that is crushed.

pymunk's solver cannot hold a heavy body up on a much lighter one. It lets the light one sink, even
through a floor.
"""

from typing import NamedTuple

import numpy as np
import pymunk

from ...geometry import Floats
from ..space import Bodies, BodyStates, Mover, Rigid, Trait, is_debris, nudge
from .contact_reporter import ContactReporter
from .step import Overlaps, Step
from .sweep import tolerated_depths

_HEAVIER = 8
"""The solver copes with masses that differ by less than this factor."""
_SLOW = 60.0
"""Debris that is faster, in px/s, may yet squirt out."""
_LOOK_EVERY = 1 / 20
"""This many seconds pass between looks for what is being slowly pressed into something."""
_MANY_BODIES = 300
"""With this many bodies, a rough step earns no extra look."""


class _Press(NamedTuple):
    """A contact with a much heavier body. `x` and `y` are the direction that leads out of it."""

    depth: float
    x: float
    y: float
    is_fixed: bool


class SqueezeRelief:
    """The pass that looks for deep overlaps, and relieves the light bodies in them."""

    def __init__(self, bodies: Bodies, reporter: ContactReporter) -> None:
        self._bodies = bodies
        self._reporter = reporter
        self.clear()

    def clear(self) -> None:
        """Makes a look due at the next step."""
        self._until_look = 0.0

    def relieve(self, step: Step) -> None:
        """Fills in the step's `overlaps`, and adds the debris with no room to the aftermath."""
        step.overlaps = None
        if step.is_still or not self._is_time_to_look(step):
            return
        step.overlaps = _deep_overlaps(self._bodies, step.after, step.pixel)
        if step.overlaps:
            crushed = _relieve_all(self._bodies, step.after, step.overlaps, step.pixel)
            self._reporter.aftermath.crushed.extend(crushed)

    def _is_time_to_look(self, step: Step) -> bool:
        """Counts down to the next regular look. A step with a blow in it earns one at once."""
        self._until_look -= step.dt
        is_due = self._until_look < 1e-9
        if is_due:
            self._until_look = _LOOK_EVERY
        if (step.impacts or step.true_starts) and len(step.after.states) < _MANY_BODIES:
            return True
        return is_due and (step.has_fast_bodies or _do_masses_differ(step.after))


def _do_masses_differ(states: BodyStates) -> bool:
    """Returns whether any dynamic body may be much heavier than another."""
    masses = states.trait(Trait.MASS, np.nan)
    lightest = np.fmin.reduce(masses, initial=np.inf)
    if not lightest < np.inf:
        return False
    has_host_bodies = len(states.body_index.host_places) > 1  # beside the Space's static body
    return has_host_bodies or bool((masses[masses < np.inf] > _HEAVIER * lightest).any())


def _deep_overlaps(bodies: Bodies, states: BodyStates, pixel: float) -> Overlaps | None:
    """Returns the deep contacts, or None if none of our bodies is deeper than it should be."""
    thinnest = states.trait(Trait.THICKNESS, np.inf).min(initial=np.inf)
    least_depth = min(max(float(tolerated_depths(thinnest, pixel)), pixel / 4), pixel)
    ids, normals, depths = bodies.reader.overlaps(bodies.space, least_depth)
    if not len(ids):
        return None
    places = states.body_index.places(ids)
    traits = states.traits_at(places.ravel()).reshape(-1, 2, len(Trait))
    is_deep = depths[:, None] > tolerated_depths(traits[..., Trait.THICKNESS], pixel)
    is_deep &= (traits[..., Trait.MOVER] >= Mover.PHYSICS) & (places >= 0)
    return Overlaps(ids, places, normals, depths, is_deep, traits) if is_deep.any() else None


def _relieve_all(bodies: Bodies, states: BodyStates, overlaps: Overlaps, pixel: float) -> list[int]:
    """Relieves each body that a loose, heavy one has pressed in. Returns those it crushes."""
    ids, places, normals, depths, is_deep, traits = overlaps
    masses = traits[..., Trait.MASS]
    is_pressed = masses[:, ::-1] > _HEAVIER * masses
    is_pressed_by_loose = is_pressed & (traits[:, ::-1, Trait.MOVER] >= Mover.HOST)
    sunk = set(places[is_deep & is_pressed].tolist())
    weighed_down = set(places[is_pressed_by_loose].tolist())
    crushed = []
    for place in sorted(sunk & weighed_down):
        rigid = bodies.by_row[int(states.body_index.rows[place])]
        rows, sides = np.nonzero(places == place)
        ways_out = (normals[rows] * np.where(sides, 1, -1)).tolist()
        others = map(bodies.with_id, ids[rows, 1 - sides].tolist())
        presses = [
            _Press(depth, way.real, way.imag, other.body_type != pymunk.Body.DYNAMIC)
            for depth, way, other in zip(depths[rows].tolist(), ways_out, others, strict=True)
            if other is not None and other.mass > _HEAVIER * rigid.body.mass
        ]
        if _lift_or_crush(rigid, presses, bodies.traits[[rigid.row]], pixel):
            crushed.append(rigid.entity)
        bodies.pull(rigid.row)
    return sorted(crushed)


def _lift_or_crush(rigid: Rigid, presses: list[_Press], traits: Floats, pixel: float) -> bool:
    """Returns True if a body is debris with no room left. Otherwise lifts it out of the floor."""
    weight = max((press for press in presses if not press.is_fixed), default=None)
    if weight is None:
        return False
    thickness = float(traits[0, Trait.THICKNESS])
    opposed = [press for press in presses if press.x * weight.x + press.y * weight.y < -0.5]
    is_pinched = bool(opposed) and weight.depth + max(opposed).depth > 1.5 * thickness
    if is_pinched and rigid.body.velocity.length < _SLOW * pixel and is_debris(traits, pixel)[0]:
        return True
    floor = max((press for press in presses if press.is_fixed), default=None)
    if floor is not None:
        excess = floor.depth - float(tolerated_depths(traits[:, Trait.THICKNESS], pixel)[0])
        if excess > 0:
            nudge(rigid.body, (floor.x * excess, floor.y * excess))
    return False
