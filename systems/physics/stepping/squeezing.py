"""Lifts light bodies that heavy ones press into a floor, and finds debris that is crushed.

pymunk's solver cannot hold a heavy body up on a much lighter one. It lets the light one sink, even
through a floor.
"""

from typing import NamedTuple

import numpy as np
import pymunk

from ...geometry import Floats
from ..space import Bodies, BodyStates, Mover, Rigid, Trait, is_debris_body, nudge
from .contact_reporter import ContactReporter
from .step import Step, contacts_of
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
    is_deep: bool
    """This is true if the body is in deeper than its thickness allows."""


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
        """Fills in the step's `deep_in_walls`, and adds debris with no room to the aftermath."""
        step.deep_in_walls = []
        if step.is_still or not self._is_time_to_look(step):
            return
        presses = _presses_on_sunk_bodies(self._bodies, step)
        if not presses:
            return
        crushed = []
        for place in sorted(presses):
            if any(press.is_deep and press.is_fixed for press in presses[place]):
                step.deep_in_walls.append(place)
            rigid = self._bodies.by_row[step.after.body_index.rows.item(place)]
            if _lift_or_crush(self._bodies, rigid, presses[place], step.pixel):
                crushed.append(rigid.entity)
        self._reporter.aftermath.crushed.extend(sorted(crushed))

    def _is_time_to_look(self, step: Step) -> bool:
        """Counts down to the next regular look. A step with a heavy blow earns one at once."""
        self._until_look -= step.dt
        is_due = self._until_look < 1e-9
        if is_due:
            self._until_look = _LOOK_EVERY
        if (step.impacts or step.true_starts) and len(step.after.states) < _MANY_BODIES:
            struck = (body for impact in step.impacts for body in impact.bodies)
            if step.true_starts or any(self._can_press(body, step.pixel) for body in struck):
                return True
        return is_due and (step.has_fast_bodies or step.after.derived(_do_masses_differ))

    def _can_press(self, body: pymunk.Body, pixel: float) -> bool:
        """Returns whether a blow by a body may drive another deep in. Debris is too light."""
        is_static = body.body_type == pymunk.Body.STATIC
        return not (is_static or is_debris_body(self._bodies, body, pixel))


def _do_masses_differ(states: BodyStates) -> bool:
    """Returns whether any dynamic body may be much heavier than another."""
    masses = states.trait(Trait.MASS, np.inf)
    lightest = masses.min(initial=np.inf)
    if not lightest < np.inf:
        return False
    has_host_bodies = len(states.body_index.host_places) > 1  # beside the Space's static body
    return has_host_bodies or bool((masses[masses < np.inf] > _HEAVIER * lightest).any())


def _tolerances(states: BodyStates, pixel: float) -> tuple[Floats, float]:
    """Returns how deep each body may sink, and the least depth that counts as a press at all.

    A body that we may not correct has no limit. Nor has the last entry, which the place -1 picks.
    """
    depths = tolerated_depths(states.trait(Trait.THICKNESS, np.inf), pixel)
    least_depth = min(max(float(depths.min(initial=np.inf)), pixel / 4), pixel)
    is_ours = states.trait(Trait.MOVER, Mover.HOST) >= Mover.PHYSICS
    limits = np.where(is_ours, depths, np.inf)
    return np.concatenate((limits, (np.inf,))), least_depth


def _presses_on_sunk_bodies(bodies: Bodies, step: Step) -> dict[int, list[_Press]]:
    """Returns, by its place, the presses on each body that is too deep in a much heavier one."""
    states = step.after
    tolerated, least_depth = states.derived(_tolerances, step.pixel)
    batch = contacts_of(step, bodies)
    depths = batch.depths()
    rows = (depths > least_depth).nonzero()[0]
    if not len(rows):
        return {}
    # These arrays have a row for each contact, and a column for each of its two bodies.
    places = states.body_index.places(batch.ids.take(rows, axis=0))
    is_deep = depths.take(rows)[:, None] > tolerated.take(places)
    if not np.count_nonzero(is_deep):
        return {}
    masses = states.trait(Trait.MASS, np.inf).take(places)
    is_pressed = masses[:, ::-1] > _HEAVIER * masses
    sunk = places[is_deep & is_pressed].tolist()
    if not sunk:
        return {}
    presses: dict[int, list[_Press]] = {place: [] for place in sunk}
    contacts = batch.contacts(rows)
    pressed_places = places[is_pressed].tolist()
    for place, (at, side) in zip(pressed_places, np.argwhere(is_pressed).tolist(), strict=True):
        if place not in presses:
            continue
        other = bodies.with_id(contacts.ids.item(at, 1 - side))
        if other is not None and other.mass > _HEAVIER * masses.item(at, side):
            way_out = contacts.normal.item(at) * (1 if side else -1)
            is_fixed = other.body_type != pymunk.Body.DYNAMIC
            depth = depths.item(rows.item(at))
            press = _Press(depth, way_out.real, way_out.imag, is_fixed, is_deep.item(at, side))
            presses[place].append(press)
    return presses


def _lift_or_crush(bodies: Bodies, rigid: Rigid, presses: list[_Press], pixel: float) -> bool:
    """Returns True if a body is debris with no room left. Otherwise lifts it out of the floor."""
    weight = max((press for press in presses if not press.is_fixed), default=None)
    if weight is None:
        return False
    thickness = bodies.traits.item(rigid.row, Trait.THICKNESS)
    opposed = [press for press in presses if press.x * weight.x + press.y * weight.y < -0.5]
    is_pinched = bool(opposed) and weight.depth + max(opposed).depth > 1.5 * thickness
    is_slow = rigid.body.velocity.length < _SLOW * pixel
    if is_pinched and is_slow and is_debris_body(bodies, rigid.body, pixel):
        return True
    floor = max((press for press in presses if press.is_fixed), default=None)
    if floor is not None:
        excess = floor.depth - float(tolerated_depths(thickness, pixel))
        if excess > 0:
            nudge(rigid.body, (floor.x * excess, floor.y * excess))
            bodies.pull(rigid.row)
    return False
