"""A pile that lies on another fixed thing is anchored there, for as long as that thing is."""

import numpy as np
import pymunk
import shapely

from ....ecs import App
from ...fracture import WORLD
from ...geometry import Ints
from ...physics import Physics
from ..model import Breakable
from ..pieces import placed, to_world
from .room import rooms_in


def lost_footings(app: App, breakable: Breakable) -> Ints:
    """The anchors of piles that no longer touch what they were poured on."""
    family, asset, physics = breakable.family, breakable.family.asset, app.service(Physics)
    first = len(asset.bonds)
    is_anchor = (family.bonds.b[first:] == WORLD) & (family.bond_healths[first:] > 0)
    bonds = first + np.flatnonzero(is_anchor)
    chunks = family.bonds.a[bonds]
    is_piled = ~np.isin(family.forebears(chunks), asset.bonds.a[asset.bonds.b == WORLD])
    if not len(bonds := bonds[is_piled & (family.actor_indices[chunks] >= 0)]):
        return bonds
    shapes = placed(family.structure.shapes(family.bonds.a[bonds]), to_world(app, breakable.source))
    box = shapely.total_bounds(shapes) + np.array([-1, -1, 1, 1]) * breakable.pixel
    own: set[pymunk.Body] = {physics.core.body_or_ground(breakable.source)}
    fixed = [r.area for r in rooms_in(physics, box.tolist(), own, breakable.pixel) if r.is_fixed]
    held = shapely.STRtree(fixed).query(shapes, "dwithin", breakable.pixel)[0]
    return np.delete(bonds, held)
