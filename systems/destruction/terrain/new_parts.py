"""The collider of a piece that has grown, made again only where it has."""

import numpy as np

from ....ecs import App
from ...fracture.growth import Grown
from ...geometry import Geometry, area_of, moved, thick_parts, union
from ...physics import Collider, Part
from ..families import colliders
from ..model import Piece
from ..pieces import NewPiece, patch_of


def parts_after(
    app: App, entity: int, keeper: NewPiece, grown: Grown, taken: list[int], area: Geometry | None
) -> tuple[list[Part], list[Part]]:
    """Those that it loses and gains. `taken` are the pieces that it takes in.

    The quickest way is tried first, and each is held to the area that the chunks come to.
    """
    collider, origin = app.component(entity, Collider), app.component(entity, Piece).origin
    structure = keeper.actor.family.structure
    grid, gain = colliders.grid_of(structure), keeper.figures.area - collider.area

    def with_area(new: Geometry, snap: float | None) -> tuple[list[Part], list[Part]] | None:
        new = moved(new, -origin) if any(origin) else new
        patch = patch_of(app, entity, new, grid, or_near=True)
        whole = union(patch.area, new, snap) if patch.parts else new
        added = list(map(tuple, thick_parts(whole, grid)))
        is_right = colliders.is_same_area(structure, area_of(added) - area_of(patch.parts), gain)
        return (patch.parts, added) if is_right else None

    if not collider.radius:
        is_one = not (taken or grown.split.children[1:])
        if area is not None and is_one and (found := with_area(area, None)):
            return found
        labels = keeper.actor.family.actor_indices
        chunks = np.array(grown.split.added, np.int64)
        if not len(chunks := chunks[labels[chunks] == keeper.actor.index]):
            return [], []
        if found := with_area(colliders.fused(structure, chunks), grid):
            return found
    return list(collider.parts), colliders.parts_of(structure, keeper.actor.chunk_array, origin)
