"""Makes one breakable thing of some whole tiles, with a chunk and a picture for each."""

import dataclasses
from typing import Any

import numpy as np
import shapely

from ....ecs import App, Transform
from ....psr import Vec2, record_of
from ...fracture import Asset, Family
from ...fracture.bonds import edge_bonds
from ...fracture.structure import measure_chunks
from ...geometry import Floats, Ints, Polygons, convex_parts
from ...images import Images, Pixels, Sprite
from ...physics import Body, Physics, Shape
from ..families import Assets
from ..families.assets import Looks
from ..families.colliders import united_chunks
from ..model import MOST_FACTOR, Destructible, Destructibles, Graft, TileKind
from ..pieces import NewPiece
from ..pieces.builder import PieceBuilder, allowed_mass
from ..pieces.figures import figures_of
from ..tile_maps import TileMaps

_CLEARANCE = 0.25
"""It collides this many pixels inside its outline, or it would catch on the corners it touched."""
_MOST_CRUMBLING = 150
"""In a group of up to this many, a tile that has come off can still break by its own pattern."""


class FallingTiles:
    """Spawns the thing that some adjoining tiles of one map become. It leaves the cells alone."""

    def __init__(self, app: App, tile_map: int, columns: Ints, rows: Ints) -> None:
        self._app = app
        self._physics = app.service(Physics)
        self._map = tile_map
        grid = self._grid = app.service(TileMaps).grids[tile_map]
        numbers, self._kind_of_tile, counts = np.unique(
            grid.cells[rows, columns], return_inverse=True, return_counts=True
        )
        self._kinds = [grid.kinds[number - 1] for number in numbers.tolist()]
        """The thing has a material for each of these."""
        self._main_kind = self._kinds[counts.argmax()]
        self._origin = grid.middle(int(columns[0]), int(rows[0]))
        """The asset's origin is the middle of a cell, so that a repeating picture fits them all."""
        self._places = np.column_stack([columns - columns[0], rows - rows[0]])

    def spawn(self) -> int:
        """Spawns it where the tiles are, and returns it."""
        app = self._app
        destructibles = app.service(Destructibles)
        settings = dataclasses.replace(_settings_of(self._main_kind))
        settings.material = _material_of(self._main_kind)
        asset = settings.built = self._asset()
        family = Family(asset, registry=destructibles.registry)
        breakable = destructibles.new_breakable(app.next_id, family, settings)
        breakable.grafts = [self._graft(kind, settings) for kind in self._kinds]
        breakable.stones = np.arange(len(asset.chunks))
        destructibles.refresh_materials(breakable)
        destructibles.breakables[breakable.source] = breakable
        (figures,) = figures_of(breakable, family.actors)
        outline = united_chunks(family.structure, np.arange(len(self._places)))
        slimmer = outline.buffer(-_CLEARANCE * breakable.pixel, join_style="mitre")
        parts = list(map(tuple, convex_parts(outline if slimmer.is_empty else slimmer)))
        # With `stays`, it gets no lifetime, since it is not rubble yet.
        piece = NewPiece(family.actors[0], figures._replace(parts=None), parts, stays=True)
        transform = app.component(self._map, Transform)
        layer = (self._main_kind.sprite or app.try_component(self._map, Sprite) or Sprite()).layer
        builder = PieceBuilder(app, breakable, Sprite(layer=layer), transform.world_angle)
        position = transform.to_world(self._origin + figures.center)
        components = builder.components(piece, position, self._body_fields(figures.weight))
        tags = sorted({tag for kind in self._kinds for tag in kind.tags})
        (entity,) = app.spawn_built([[*components, settings]], tags)
        return entity

    def _asset(self) -> Asset:
        low, high = ((self._places + shift) * self._grid.step for shift in (-0.5, 0.5))
        shapes = [shapely.box(*np.minimum(low, high).T, *np.maximum(low, high).T)]
        count = len(self._places)
        parents = [np.full(count, -1)]
        materials = [self._kind_of_tile]
        for index, kind in enumerate(self._kinds if count <= _MOST_CRUMBLING else ()):
            tiles = np.flatnonzero(self._kind_of_tile == index)
            crumbs = self._crumbs_of(kind)
            shapes.append(_copies(crumbs, self._places[tiles] * self._grid.step))
            parents.append(tiles.repeat(len(crumbs)))
            materials.append(np.full(len(tiles) * len(crumbs), index))
        polygons = Polygons.from_geometries(np.concatenate(shapes))
        parent = np.concatenate(parents)
        chunks = measure_chunks(polygons, parent, parent < 0, np.concatenate(materials))
        bonds = edge_bonds(polygons, np.arange(count))
        return Asset(polygons, chunks, bonds, materials=map(_material_of, self._kinds))

    def _crumbs_of(self, kind: TileKind) -> Any:
        """Returns the chunks that one tile of a kind breaks into, if those fill its cell."""
        app = self._app
        size = self._grid.size
        looks = Looks(Shape(box=size), kind.sprite, app.root, app.settings, self._grid.y_up)
        asset = app.service(Assets).build(_settings_of(kind), looks).asset
        chunks = np.flatnonzero(asset.chunks.support)
        fills_the_cell = np.isclose(asset.chunks.area[chunks].sum(), size.x * size.y)
        return asset.structure.shapes(chunks if fills_the_cell and len(chunks) > 1 else chunks[:0])

    def _graft(self, kind: TileKind, settings: Destructible) -> Graft:
        """Returns the graft by which the tiles of one kind keep their looks and their strength."""
        sprite = kind.sprite or Sprite()
        if sprite.image is None:
            look = Sprite(color=sprite.color, scale=sprite.scale)
        else:
            pixels = Pixels(self._app.service(Images).rgba(sprite, self._app.root))
            look = Sprite(image=pixels, scale=sprite.scale, tile=True, pixel_art=sprite.pixel_art)
        of_kind = _settings_of(kind)
        strength = min(of_kind.strength, MOST_FACTOR) / min(settings.strength, MOST_FACTOR)
        return Graft(
            look,
            size=Vec2(*self._grid.size),
            is_laid=sprite.image is None,  # Such a tile had an outline, which its seams stand for.
            threshold=of_kind.threshold,
            strength=min(max(strength, 1 / MOST_FACTOR), MOST_FACTOR),
        )

    def _body_fields(self, weight: float) -> dict[str, Any]:
        given = self._app.service(TileMaps).body_fields(self._map, self._main_kind)
        name = _material_of(self._main_kind)
        material = self._physics.material(name)
        surface = {"friction": material.friction, "elasticity": material.elasticity}
        loose = {"type": "dynamic", "one_way": False, "material": name}
        body = record_of(Body).parse(surface | given | loose | {"mass": allowed_mass(weight)})
        return dict(vars(body), filled_in=tuple(name for name in surface if name not in given))


def _settings_of(kind: TileKind) -> Destructible:
    return kind.destructible or Destructible()


def _material_of(kind: TileKind) -> str:
    return _settings_of(kind).material or kind.material or "wood"


def _copies(shapes: Any, offsets: Floats) -> Any:
    """Returns all of some shapes moved by the first offset, then all by the next, and so on."""
    corners = int(shapely.get_num_coordinates(shapes).sum())
    shifts = offsets.repeat(corners, axis=0)
    return shapely.transform(np.tile(shapes, len(offsets)), lambda points: points + shifts)
