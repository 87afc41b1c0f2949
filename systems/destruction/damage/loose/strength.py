"""Works out what `holds` means for a thing with no anchor, by trying it as a beam."""

import numpy as np

from .....ecs import App
from ....fracture.loose_stress import LooseSolver
from ....geometry import Floats
from ....physics import Body, Joint, JointType, Physics
from ...model import Breakable, Piece
from ..overload import overload
from .response import response_to

_PLACES = 33
"""The burden is tried at this many places along it."""


def worst_strains(app: App, entity: int, breakable: Breakable, solver: LooseSolver) -> Floats:
    """Returns its worst strains in tension, compression and shear, when it lies level.

    It carries `holds` at the worst place, on either side. It is held at its outermost joints, or by
    its only joint if that is a weld, or else at its ends.
    """
    axis = _long_axis(solver)
    corners = breakable.family.structure.polygons.select(solver.chunks).points @ (1, 1j)
    first, last = np.quantile(((corners - solver.center) / axis).real, (0, 1))
    joint_points, is_welded = _joint_points(app, entity)
    held = ((joint_points - solver.center) / axis).real
    is_held_apart = len(held) > 0 and np.ptp(held) >= (last - first) / 10
    is_clamped = is_welded and not is_held_apart
    low, high = (held.min(), held.max()) if is_held_apart else (first, last)
    gravity = app.settings.gravity.length
    weight = (app.component(entity, Body).mass or 0.0) * gravity
    burden = (breakable.settings.holds or 0.0) * gravity
    worst = np.zeros(3)
    for down in 1j * axis, -1j * axis:
        for place in np.linspace(first, last, _PLACES):
            # Its own weight acts evenly, and so shows only in what holds it up.
            if is_clamped:
                torque = (weight * held[0] + burden * (held[0] - place)) * (down / axis).imag
                supports = [(held[0], -weight - burden, torque)]
            else:
                on_high = (burden * (place - low) - weight * low) / (high - low)
                supports = [(low, on_high - weight - burden, 0.0), (high, -on_high, 0.0)]
            along, sizes, torques = np.array([*supports, (place, burden, 0.0)]).T
            points = solver.center + along * axis
            response = response_to(breakable, solver, points, sizes * down, torques)
            by_mode = overload(breakable, solver.bond_forces(response)).by_mode
            worst = np.maximum(worst, by_mode.max(axis=0, initial=0))
    return worst


def _long_axis(solver: LooseSolver) -> complex:
    """Returns the direction in which its mass spreads most, or the x axis if there is none."""
    axis = complex(np.sqrt(solver.masses @ (solver.places - solver.center) ** 2))
    is_clear = abs(axis) > 1e-3 * solver.span * solver.masses.sum() ** 0.5
    return axis / abs(axis) if is_clear else 1


def _joint_points(app: App, entity: int) -> tuple[Floats, bool]:
    """Returns where its joints hold it in the asset's frame, and whether any of them is a weld."""
    origin = app.component(entity, Piece).origin
    joints = [app.component(holder, Joint) for holder in app.service(Physics).joints.on(entity)]
    points = [
        complex(*origin + joint.anchors[0 if joint.a == entity else 1])
        for joint in joints
        if joint.anchors
    ]
    return np.array(points, complex), any(joint.type is JointType.WELD for joint in joints)
