"""Compares what each piece collides with to the chunks that it is made of."""

import numpy as np
import shapely

from shardkit import Body, Piece
from shardkit.systems.destruction import Destructibles


def _uncovered(shapes, cover, slack):
    """Points inside `shapes` that are not within `slack` of `cover`. No overlay is trusted."""
    corners, owners = shapely.get_coordinates(shapes, return_index=True)
    inner = shapely.point_on_surface(shapes)
    inner = shapely.get_coordinates(
        inner[shapely.distance(inner, shapely.boundary(shapes)) > slack / 100]
    )
    points = shapely.points(np.concatenate([corners, inner]))
    near = shapely.STRtree(cover).query(points, "dwithin", slack)[0]
    return np.delete(points, near) if len(owners) else []


def _is_slimmed(engine, entity, chunks, parts, unit):
    """Tiles that have fallen collide a quarter of a pixel inside their outline, on purpose."""
    if engine.service(Destructibles).of(entity).stones is None:
        return False
    slimmer = shapely.union_all(chunks).buffer(-unit / 4, join_style="mitre")
    return slimmer.symmetric_difference(shapely.union_all(parts)).area < unit**2


def assert_colliders_cover_chunks(engine, unit=1.0):
    """`unit` is the size of a pixel."""
    for entity, piece in engine.query(Piece):
        collider, family = engine.physics.collider(entity), engine.destruction.family(entity)
        if collider.radius or engine.component(entity, Body).adopted:
            continue
        chunks = family.structure.polygons.geometries(family.actor(piece.actor).chunks)
        solid = [shape for shape in engine.physics.body(entity).shapes if not shape.sensor]
        rings = [np.array(shape.get_vertices()) + piece.origin for shape in solid]
        parts = np.array([shapely.Polygon(ring) for ring in rings], object)
        wanted, found = shapely.area(chunks).sum(), shapely.area(parts).sum()
        if engine.component(entity, Body).sensor or wanted < unit**2 / 100:
            continue
        if _is_slimmed(engine, entity, chunks, parts, unit):
            continue
        assert abs(found - wanted) < unit**2 + wanted * 1e-5, (entity, found, wanted)
        assert not len(_uncovered(parts, chunks, unit / 10)), f"{entity} is solid in thin air"
        large = chunks[shapely.area(chunks) > shapely.length(chunks) * unit / 100]
        assert not len(_uncovered(large, parts, unit / 10)), f"{entity} is hollow"
