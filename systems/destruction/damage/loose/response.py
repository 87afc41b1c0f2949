"""Works out the forces in a loose piece's bonds from the forces on it.

A *response* is the solver's vector of every bond's normal force, shear and moment.
"""

import numpy as np

from ....fracture import BondForces
from ....fracture.loose_stress import LooseSolver, Points
from ....geometry import Floats
from ...model import Breakable
from ..overload import overload
from .beds import ALONG, Beds, first_shares, move_under_loads
from .loads import Hold, Loading

_BEARING = 3.0
"""A force is spread over this many times the length on which the material could just bear it."""
LONG = 0.2
"""A contact of more than this share of the piece presses back most where it is loaded."""


def solve(breakable: Breakable, solver: LooseSolver, loading: Loading, least: float) -> BondForces:
    """Returns the forces in the bonds. A strain that is under `least` may come out too high."""
    with np.errstate(all="ignore"):  # The forces may be about to overflow.
        response = _response(breakable, solver, loading, least)
        if len(loading.holds) > 1:
            response = _without_fight_of_holds(breakable, solver, loading.holds, response)
    if not np.abs(response).max(initial=0) < 1e100:
        response = np.zeros_like(response)
    return solver.bond_forces(response)


def _without_fight_of_holds(
    breakable: Breakable, solver: LooseSolver, holds: list[Hold], response: Floats
) -> Floats:
    """Takes out what the joints do against each other, which for a rigid thing is arbitrary."""
    unit_loads: list[tuple[complex, complex, float]] = []
    for point, is_weld in holds:
        if is_weld:
            unit_loads.append((point, 0, solver.span))
        else:
            unit_loads += [(point, 1, 0), (point, 1j, 0)]
    points, forces, torques = np.array(unit_loads, complex).T
    turning = (((points - solver.center).conj() * forces).imag + torques.real) / solver.span
    # The mixtures of those loads that move the piece in no way are the null space.
    _, sizes, mixtures = np.linalg.svd(np.array([forces.real, forces.imag, turning]))
    balanced = mixtures[np.count_nonzero(sizes > 1e-3) :].T
    count = len(unit_loads)
    by_load = solver.respond(points, forces, torques.real, np.zeros(count), np.arange(count))
    by_mixture = by_load @ balanced
    weights = _energy_weights(breakable, solver)
    target = np.nan_to_num(response * weights)
    amounts = np.linalg.lstsq(by_mixture * weights[:, None], target, 1e-6)[0]
    relaxed: Floats = response - by_mixture @ amounts
    return relaxed


def _energy_weights(breakable: Breakable, solver: LooseSolver) -> Floats:
    """The squares of a response times these add up to about the energy that it stores."""
    lengths = breakable.family.bonds.length[solver.bonds]
    return np.concatenate([lengths**-0.5, lengths**-0.5, 12**0.5 * lengths**-1.5])


def _response(breakable: Breakable, solver: LooseSolver, loading: Loading, least: float) -> Floats:
    """Returns a quick guess if that is harmless, and else the gentlest that the contacts allow."""
    contacts = loading.contacts
    rest = solver.spinning * loading.spinning
    if loading.point_loads:
        points, forces, torques = map(np.array, zip(*loading.point_loads, strict=True))
        rest += response_to(breakable, solver, points, forces, torques)
    if not contacts:
        return rest
    middles, halves, forces = np.array([contact[:3] for contact in contacts]).T
    is_long = 2 * np.abs(halves) > LONG * solver.span
    points = middles[:, None] + halves[:, None] * ALONG
    shares = first_shares(is_long, (halves.conj() * forces).imag, loading.missing_torque)
    pushes = shares * forces[:, None]
    reaches = _reaches(breakable, solver, forces).repeat(len(ALONG))
    is_used = shares.ravel() > 0
    used = points.ravel()[is_used], pushes.ravel()[is_used], 0.0, reaches[is_used]
    guess: Floats = rest + solver.respond(*used, np.zeros(is_used.sum(), int))[:, 0]
    shares_a_bed = len({contact.backing for contact in contacts}) < len(contacts)
    if not (is_long.any() or shares_a_bed):
        return guess
    strain = overload(breakable, solver.bond_forces(guess)).elastic.max(initial=0)
    if not least <= strain < 1e100:
        return guess
    torque = ((points - solver.center).conj() * pushes).imag.sum()
    move_under_loads(points, is_long, loading)
    weights = _energy_weights(breakable, solver)
    beds = Beds.of(contacts, is_long)
    return beds.gentlest_response(solver, points, torque, reaches, rest, weights)


def response_to(
    breakable: Breakable, solver: LooseSolver, points: Points, forces: Points, torques: Floats
) -> Floats:
    """Returns the response to forces and torques at some points, all together."""
    reaches = _reaches(breakable, solver, forces)
    return solver.respond(points, forces, torques, reaches, np.zeros(len(points), int))[:, 0]


def _reaches(breakable: Breakable, solver: LooseSolver, forces: Points) -> Floats:
    """Returns how far each force spreads. One that is too much for a point bears on more."""
    reaches: Floats = np.minimum(reach_by_force(breakable) * np.abs(forces), 1.5 * solver.thickness)
    return reaches


def reach_by_force(breakable: Breakable) -> float:
    """Returns how far each unit of a force spreads it."""
    settings = breakable.settings
    weakest = min(material.tension.x for material in breakable.materials)
    return _BEARING / (weakest * settings.strength * settings.stress_scale[0])
