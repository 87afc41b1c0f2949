"""A tile layer as an entity, with its pictures and its bodies as children."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import shapely

from ...ecs.scene import as_mapping
from ...ecs.scene.budget import MAX_ENTITIES, too_many_entities
from ...psr import Vec2
from ...psr.scalars import Boolean
from ...systems.destruction import TileGrid
from ...systems.geometry import Geometry, moved
from ...systems.physics import Collider
from .cells import Block, Cells, Stamp
from .objects import animation, tile_entity
from .reader import MAX_CELLS, Layer, table, text
from .tile_kinds import kind_of, note_use
from .translator import STATIC, Translator, truth

_MOST_CHUNKS = 5000
_MOST_KINDS = 30_000
"""In a `tile_grid`."""
_Children = Iterator[tuple[str, Mapping[str, Any]]]


class TileLayer:
    def __init__(self, terms: Translator, layer: Layer) -> None:
        """Raises `SceneError`."""
        self._terms, self._layer, self._mark = terms, layer, layer.node.mark
        self._looks = {"layer": layer.depth, "visible": layer.visible}
        properties = dict(layer.properties)
        said, named = properties.pop("solid", None), terms.is_named_solid(layer)
        is_solid = layer.parallax == (1, 1) if named is None else named
        is_solid = is_solid if said is None else Boolean().parse(said)
        self._written, self._whole = terms.classified(layer.class_, properties, self._mark, STATIC)
        if "destructible" in self._whole:  # whose body is not declared static
            self._written, _ = terms.classified(layer.class_, properties, self._mark, {"body": {}})
        self._cells = cells = Cells(layer, terms.map)
        is_solid = is_solid or "destructible" in self._whole
        tiles = dict.fromkeys(own.tile for own in cells.stamps)
        kinds = {tile: kind_of(terms, tile, self._written, is_solid) for tile in tiles}
        self._kinds = [kinds[own.tile] for own in cells.stamps]
        self._roles = np.array([kind.role for kind in self._kinds], "U9")

    def entity(self) -> dict[str, Any]:
        """Raises `SceneError`."""
        parallax = self._terms.parallax(self._layer)
        if not len(self._cells):
            return {"children": {}}
        if "destructible" in self._whole:
            self._terms.unused.use(self._layer.class_, self._layer.properties)
            return self._terms.over(self._terrain() | parallax, self._written)
        self._note_layers_use()
        for stamp, kind in zip(self._cells.stamps, self._kinds, strict=True):
            note_use(self._terms, stamp.tile, kind)
        children = dict(self._pictures()) | dict(self._solids())
        children |= dict(self._breakables()) | dict(self._lone_cells())
        return {"children": {k: table(own, self._mark) for k, own in children.items()}} | parallax

    def _note_layers_use(self) -> None:
        """A layer's class and properties go to its bodies, and `sprite` also to its pictures."""
        unused, layer = self._terms.unused, self._layer
        if (self._roles != "picture").any():
            unused.use(layer.class_, layer.properties)
            return
        heeded = {"solid", "sprite", *as_mapping(self._written.get("sprite"))}
        for name, value in layer.properties.items():
            if name.partition(".")[0] in heeded:
                unused.use(None, {name: value})
        reason = "its layer is only drawn; make the layer `solid`, or give this to an object"
        unused.drop(layer.class_, layer.properties, reason)

    def _at(self, point: Vec2) -> dict[str, Any]:
        return {"transform": self._terms.transform(self._layer.offset + point)}

    def _picture(self, block: Block, is_shown: np.ndarray) -> dict[str, Any]:
        fields = {"image": self._cells.picture(block, is_shown), **self._looks}
        return self._at(block.middle) | {"sprite": self._terms.sprite(fields, self._layer.tint)}

    def _terrain(self) -> dict[str, Any]:
        cells = self._cells
        warn, title = self._terms.map.warn, f"'{self._layer.node.get('name')}' breaks as one"
        tiles = [stamp.tile for stamp in cells.stamps]
        if any(tile.colliders for tile in tiles):
            message = f"{title}, so its picture is what collides, and not its collision shapes"
            warn(self._mark, f"{message}; remove those, or make the tiles `breakable` instead")
        if any(tile.frames or tile.class_ or tile.properties for tile in tiles):
            message = f"{title}, so it ignores what its tiles say of themselves"
            warn(self._mark, f"{message}; move such tiles to another layer")
        if truth(self._layer.properties.get("solid")) is False:
            warn(self._mark, f"{title}, so it is solid though `solid` is false; remove that")
        terrain = {"anchor": "bottom", "islands": "stay", "chunks": min(len(cells), _MOST_CHUNKS)}
        given = as_mapping(self._whole["destructible"])
        return self._picture(cells.whole(), np.ones(len(cells.stamps), bool)) | {
            "destructible": {name: value for name, value in terrain.items() if name not in given}
        }

    def _pictures(self) -> _Children:
        is_drawn = np.isin(self._roles, ("picture", "island"))
        is_animated = np.array([bool(own.tile.frames) for own in self._cells.stamps])
        for number, block in enumerate(self._cells.blocks(), 1):
            base = self._picture(block, is_drawn & ~is_animated)
            if animated := self._cells.animations(block, is_drawn & is_animated):
                base[self._terms.stock("animated_tiles")] = animated
            own = {"sprite": self._written.get("sprite", {})}
            yield f"picture_{number}", self._terms.over(base, own)

    def _solids(self) -> _Children:
        """Tiles that say the same share islands, so that there is no seam between them."""
        groups: dict[str, tuple[Mapping[str, Any], np.ndarray]] = {}
        for at in np.flatnonzero(self._roles == "island").tolist():
            if (key := repr(written := self._kinds[at].written)) not in groups:
                groups[key] = written, np.zeros(len(self._kinds), bool)
            groups[key][1][at] = True
        parts = [
            (own, said) for said, is_its in groups.values() for own in self._cells.islands(is_its)
        ]
        parts.sort(key=lambda part: part[0].bounds)
        is_uniform = len(groups) == 1 and bool((self._roles == "island").all())
        numbers = range(1, len(parts) + 1) if is_uniform else self._numbers([p for p, _ in parts])
        for number, (island, written) in zip(numbers, parts, strict=True):
            corner = Vec2(*island.bounds[:2])
            base = self._at(corner) | {"shape": self._terms.shape(moved(island, -corner))} | STATIC
            yield (
                f"solid_{number}",
                self._terms.over(base, written) | {"sprite": {"visible": False}},
            )

    def _numbers(self, parts: list[Geometry]) -> list[int]:
        """An island keeps its name, whatever its tiles say. Its further parts come after all."""
        if not parts:
            return []
        islands = self._cells.islands(np.ones(len(self._kinds), bool))
        homes = shapely.STRtree(islands).nearest(shapely.point_on_surface(parts)) + 1
        is_further = np.ones(len(parts), bool)
        is_further[np.unique(homes, return_index=True)[1]] = False
        return list(np.where(is_further, len(islands) + is_further.cumsum(), homes).tolist())

    def _breakables(self) -> _Children:
        """Those that just fill their cells are only numbers in a grid, until they are struck."""
        terms, cells = self._terms, self._cells
        box = (0, 0, *terms.map.cell)
        fits = np.array([own.box == box and own.collider is None for own in cells.stamps])
        is_in = fits & (self._roles == "breakable")
        if not is_in.any() or is_in.sum() > _MOST_KINDS:
            return
        places = cells.places[is_in[cells.kinds]]
        corner = places.min(axis=0)
        if (size := places.max(axis=0) - corner + 1).prod(dtype=float) > MAX_CELLS:
            return
        self._roles[is_in] = "grid"
        numbers = np.zeros(size[::-1], np.int16)
        numbers[tuple((places - corner).T[::-1])] = is_in.cumsum()[cells.kinds[is_in[cells.kinds]]]
        bodies: dict[str, tuple[str, Mapping[str, Any]]] = {}
        kinds = [self._grid_kind(at, bodies) for at in np.flatnonzero(is_in).tolist()]
        grid = TileGrid(terms.map.cell * terms.unit, terms.y_up, tuple(kinds), numbers)
        keys = {
            terms.stock("tile_grid"): grid,
            "sprite": self._looks,
            "children": dict(bodies.values()),
        }
        yield "breakable", self._at(Vec2(*(corner * terms.map.cell).tolist())) | keys

    def _grid_kind(self, at: int, bodies: dict[str, tuple[str, Mapping[str, Any]]]) -> Any:
        """Adds the child that collides for it to `bodies`, unless another kind has its like."""
        stamp = self._cells.stamps[at]
        whole = self._terms.expanded(self._cell_entity(stamp, at))
        material = as_mapping(whole["destructible"]).get("material")
        body = {"material": material, **as_mapping(whole.get("body"))}
        keys = {"body": body} | {k: whole[k] for k in ("tags", "map_properties") if k in whole}
        holder = table(keys | {"collider": Collider()}, self._mark)
        name, _ = bodies.setdefault(repr(keys), (f"solid_{len(bodies) + 1}", holder))
        kind = {k: whole[k] for k in ("sprite", "destructible", "tags") if k in whole}
        return kind | {"value": stamp.gid, "material": body["material"], "body": name}

    def _lone_cells(self) -> _Children:
        cells = self._cells
        is_lone = np.isin(self._roles, ("breakable", "entity"))
        if len(lone := np.flatnonzero(is_lone[cells.kinds])) > MAX_ENTITIES:
            raise too_many_entities(text("", self._mark))
        made = {
            at: self._cell_entity(cells.stamps[at], at) for at in np.flatnonzero(is_lone).tolist()
        }
        for at in lone.tolist():
            column, row = cells.places[at].tolist()
            keys = self._terms.over(self._at(cells.middle(at)), made[cells.kinds[at]])
            yield f"cell_{column}_{row}", keys

    def _cell_entity(self, stamp: Stamp, at: int) -> dict[str, Any]:
        """Without its place."""
        terms, kind = self._terms, self._kinds[at]
        whole = terms.expanded(kind.written)
        base = tile_entity(terms, stamp.tile, stamp.flags, stamp.scale, self._layer.tint)
        given = as_mapping(whole.get("sprite"))
        base["sprite"] |= {k: own for k, own in self._looks.items() if k not in given}
        if kind.is_fixed:
            size = Vec2(*stamp.box[2:]) - stamp.box[:2]
            base = {"shape": {"box": size * terms.unit}} | base | STATIC
        if "destructible" in whole:  # so that it bursts once it is destroyed, as in a grid
            base[terms.stock("tile")] = {"value": stamp.gid}
        base |= animation(terms, stamp.tile, stamp.flags, kind.written, whole)
        return terms.over(base, kind.written)
