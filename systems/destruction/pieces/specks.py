"""What a cut would leave that is too small to see, and so must hold nothing up."""

import numpy as np
import shapely

from ....psr.vector import Vec2
from ...fracture import cutting
from ...fracture.actor import Actor
from ...fracture.damage import ActorGraph
from ...fracture.family import Family
from ...fracture.tables import WORLD
from ...geometry import Geometry, difference, polygons_in, union_all


def covers(actor: Actor, point: Vec2) -> bool:
    return bool(len(cutting.touched(actor, shapely.Point(point))[0]))


def through_hairlines(solid: Geometry, hole: Geometry, wider: Geometry, width: float) -> Geometry:
    """A hole that also breaks through wherever only a `wider` one would reach open air."""
    air = polygons_in(difference(wider, solid))[0]
    apart = air[shapely.distance(air, hole) > width * 1e-4] if len(air) else air
    if not len(apart):
        return hole
    apart = apart[shapely.area(apart) > width**2 / 100]
    gaps = shapely.buffer(shapely.shortest_line(apart, hole), width, quad_segs=1)
    return union_all([hole, *gaps]) if len(gaps) else hole


def drop_anchored_specks(family: Family, first_new: int, least_area: float) -> bool:
    """Queues the removal of those that only anchors join to the rest. False if there are none."""
    areas, labels, specks = family.chunks.area, family.actor_indices, set[int]()
    for chunk in (np.flatnonzero(areas[first_new:] < least_area) + first_new).tolist():
        actor = family.try_actor(int(labels[chunk]))
        if actor is None or not actor.anchored or chunk in specks:
            continue
        graph, island = ActorGraph(actor), [chunk]
        for each in island:
            island += [other for other, _ in graph.links(each) if other not in (WORLD, *island)]
            if areas[island].sum() >= least_area:
                break
        else:
            specks.update(island)
    for chunk in sorted(specks):
        family.replace_chunk(chunk, [])
    return bool(specks)
