"""What `holds` means for a thing with no anchor."""

import numpy as np

from .....ecs import App
from ....fracture.loose_stress import LooseSolver
from ....geometry import Floats
from ....physics import Body, Joint, JointType, Physics
from ...model import Breakable, Piece
from ..overload import overload
from .solving import response_to

_PLACES = 33


def worst_strains(app: App, entity: int, breakable: Breakable, solver: LooseSolver) -> Floats:
    """In tension, compression and shear, when it lies level with `holds` at the worst place.

    It is held at its outermost joints, or by its only joint if that is a weld, or at its ends.
    """
    places, gravity = solver.places, app.settings.gravity.length
    corners = breakable.family.structure.polygons.select(solver.chunks).points @ (1, 1j)
    axis = complex(np.sqrt(solver.masses @ (places - solver.center) ** 2))
    axis = axis / abs(axis) if abs(axis) > 1e-3 * solver.span * solver.masses.sum() ** 0.5 else 1
    first, last = np.quantile(((corners - solver.center) / axis).real, (0, 1))
    held, is_welded = _joint_points(app, entity)
    held = ((held - solver.center) / axis).real
    is_clamped = is_welded and np.ptp(held) < (last - first) / 10
    low, high = (
        (held.min(), held.max())
        if len(held) and np.ptp(held) >= (last - first) / 10
        else (first, last)
    )
    own = (app.component(entity, Body).mass or 0.0) * gravity
    burden, worst = (breakable.settings.holds or 0.0) * gravity, np.zeros(3)
    for way in 1j * axis, -1j * axis:
        for at in np.linspace(first, last, _PLACES):
            # Its own weight acts evenly, and so shows only in what holds it up.
            if is_clamped:
                loads = [
                    (
                        held[0],
                        -own - burden,
                        (own * held[0] + burden * (held[0] - at)) * (way / axis).imag,
                    )
                ]
            else:
                far = (burden * (at - low) - own * low) / (high - low)
                loads = [(low, far - own - burden, 0.0), (high, -far, 0.0)]
            along, sizes, torques = np.array([*loads, (at, burden, 0.0)]).T
            points = solver.center + along * axis
            response = response_to(breakable, solver, points, sizes * way, torques)
            by_mode = overload(breakable, solver.bond_forces(response)).by_mode
            worst = np.maximum(worst, by_mode.max(axis=0, initial=0))
    return worst


def _joint_points(app: App, entity: int) -> tuple[Floats, bool]:
    """In the asset's frame, and whether any is a weld."""
    origin = app.component(entity, Piece).origin
    joints = [app.component(each, Joint) for each in app.service(Physics).joints.on(entity)]
    points = [complex(*origin + own.anchors[own.a != entity]) for own in joints if own.anchors]
    return np.array(points, complex), any(own.type is JointType.WELD for own in joints)
