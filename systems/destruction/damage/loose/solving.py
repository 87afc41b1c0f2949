"""From the forces on a loose piece to those in its bonds."""

import numpy as np

from ....fracture import BondForces
from ....fracture.loose_stress import LooseSolver, Points
from ....geometry import Floats
from ...model import Breakable
from ..overload import overload
from .beds import ALONG, Beds, first_shares, move_under_loads
from .loading import Loading

_BEARING = 3.0
"""Times the length over which the material could just bear a force."""
_LONG = 0.2
"""A contact of more than this share of the piece presses back most where it is loaded."""


def solve(breakable: Breakable, solver: LooseSolver, loading: Loading, least: float) -> BondForces:
    """A strain that is under `least` may come out too high."""
    with np.errstate(all="ignore"):  # for forces that are about to overflow
        response = _response(breakable, solver, loading, least)
        if len(loading.holds) > 1:
            response = _relaxed(breakable, solver, loading.holds, response)
    return solver.bond_forces(
        response if np.abs(response).max(initial=0) < 1e100 else np.zeros_like(response)
    )


def _relaxed(
    breakable: Breakable, solver: LooseSolver, holds: list[tuple[complex, bool]], response: Floats
) -> Floats:
    """Less what its joints do against each other, which for a rigid thing is arbitrary."""
    ways: dict[bool, list[tuple[complex, float]]] = {
        False: [(1, 0), (1j, 0)],
        True: [(0, solver.span)],
    }
    rows = [(point, *way) for point, is_weld in holds for way in ways[is_weld]]
    points, forces, torques = np.array(rows, complex).T
    turning = (((points - solver.center).conj() * forces).imag + torques.real) / solver.span
    _, sizes, turns = np.linalg.svd(np.array([forces.real, forces.imag, turning]))
    balanced = turns[np.count_nonzero(sizes > 1e-3) :].T
    columns = solver.respond(
        points, forces, torques.real, np.zeros(len(rows)), np.arange(len(rows))
    )
    columns, weights = columns @ balanced, _energy_weights(breakable, solver)
    weighed = columns * weights[:, None], np.nan_to_num(response * weights)
    amounts = np.linalg.lstsq(*weighed, 1e-6)[0]
    relaxed: Floats = response - columns @ amounts
    return relaxed


def _energy_weights(breakable: Breakable, solver: LooseSolver) -> Floats:
    """The squares of a response times these add up to about the energy that it stores."""
    lengths = breakable.family.bonds.length[solver.bonds]
    return np.concatenate([lengths**-0.5, lengths**-0.5, 12**0.5 * lengths**-1.5])


def _response(breakable: Breakable, solver: LooseSolver, loading: Loading, least: float) -> Floats:
    contacts, response = loading.contacts, solver.spinning * loading.spinning
    if loading.others:
        points, forces, torques = map(np.array, zip(*loading.others, strict=True))
        response += response_to(breakable, solver, points, forces, torques)
    if not contacts:
        return response
    middles, halves, forces = np.array([own[:3] for own in contacts]).T
    is_long = 2 * np.abs(halves) > _LONG * solver.span
    points = middles[:, None] + halves[:, None] * ALONG
    shares = first_shares(is_long, (halves.conj() * forces).imag, loading.missing)
    pushes = shares * forces[:, None]
    reaches, is_used = _reaches(breakable, solver, forces).repeat(len(ALONG)), shares.ravel() > 0
    used = points.ravel()[is_used], pushes.ravel()[is_used], 0.0, reaches[is_used]
    first: Floats = response + solver.respond(*used, np.zeros(is_used.sum(), int))[:, 0]
    if not is_long.any() and len({own.backing for own in contacts}) == len(contacts):
        return first
    if not least <= overload(breakable, solver.bond_forces(first)).elastic.max(initial=0) < 1e100:
        return first
    torque = ((points - solver.center).conj() * pushes).imag.sum()
    move_under_loads(points, is_long, loading)
    weights = _energy_weights(breakable, solver)
    return Beds.of(contacts, is_long).gentlest(solver, points, torque, reaches, response, weights)


def response_to(
    breakable: Breakable, solver: LooseSolver, points: Points, forces: Points, torques: Floats
) -> Floats:
    reaches = _reaches(breakable, solver, forces)
    return solver.respond(points, forces, torques, reaches, np.zeros(len(points), int))[:, 0]


def _reaches(breakable: Breakable, solver: LooseSolver, forces: Points) -> Floats:
    """A force that is too much for one point crushes it a little, and so bears on more."""
    own = breakable.settings
    limit = min(each.tension.x for each in breakable.materials) * own.strength * own.stress_scale[0]
    reaches: Floats = np.minimum(_BEARING * np.abs(forces) / limit, 1.5 * solver.thickness)
    return reaches
