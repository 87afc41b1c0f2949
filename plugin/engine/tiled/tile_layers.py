"""A tile layer as an entity, with its pictures and its bodies as children."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import shapely

from ...ecs.scene import as_mapping
from ...ecs.scene.budget import MAX_ENTITIES, too_many_entities
from ...psr import Vec2
from ...psr.scalars import Boolean
from ...systems.destruction import TileGrid
from ...systems.geometry import Geometry, moved
from ...systems.physics import Collider
from .cells import Block, Cells
from .objects import animation, tile_entity
from .reader import MAX_CELLS, Layer, table, text
from .tile_kinds import kind_of, note_use
from .translator import STATIC, Translator, as_flag

_MOST_CHUNKS = 5000
_MOST_GRID_KINDS = 30_000
"""A `tile_grid` numbers its kinds in 16 bits."""
_Children = dict[str, Mapping[str, Any]]
"""It has the keys of some of a layer's children, by name."""


class _Island(NamedTuple):
    """Connected solid tiles that have the same keys, and so become one body."""

    outline: Geometry
    written: Mapping[str, Any]


class TileLayer:
    """Works out the entity for one tile layer.

    A layer that is `destructible` is one breakable picture, unless it has `collapse`. Any other has
    children: pictures, solid islands, a grid of breakable tiles, and an entity for each cell that
    needs one.
    """

    def __init__(self, translator: Translator, layer: Layer) -> None:
        """Raises `SceneError`."""
        self._translator = translator
        self._layer = layer
        self._mark = layer.node.mark
        self._looks = {"layer": layer.depth, "visible": layer.visible}
        is_solid = self._is_declared_solid()
        properties = {name: value for name, value in layer.properties.items() if name != "solid"}
        keys = translator.read_keys(layer.class_, properties, self._mark, STATIC)
        self._written = keys.written
        self._expanded = keys.expanded
        self._collapses = bool(as_flag(layer.properties.get("collapse")))
        is_destructible = "destructible" in keys.expanded
        is_solid |= is_destructible
        self._breaks_as_one = is_destructible and not self._collapses
        if self._breaks_as_one:
            # Its body is not declared static, which changes which properties fit.
            keys = translator.read_keys(layer.class_, properties, self._mark, {"body": {}})
            self._written = keys.written
        self._cells = Cells(layer, translator.map)
        tiles = dict.fromkeys(stamp.tile for stamp in self._cells.stamps)
        kinds = {tile: kind_of(translator, tile, self._written, is_solid) for tile in tiles}
        for kind in kinds.values():
            if is_destructible and self._collapses and kind.role == "island":
                kind.role = "breakable"
        self._kinds = [kinds[stamp.tile] for stamp in self._cells.stamps]
        """This has the kind of each stamp."""
        self._roles = np.array([kind.role for kind in self._kinds], "U9")
        """This has the role of each stamp, or "grid" once the grid has taken it."""

    def _is_declared_solid(self) -> bool:
        """Goes by the layer's `solid`, or else the map's `solid_layers`, or else its parallax."""
        declared = self._layer.properties.get("solid")
        if declared is not None:
            return bool(Boolean().parse(declared))
        is_named = self._translator.is_named_solid(self._layer)
        if is_named is not None:
            return is_named
        return self._layer.parallax == (1, 1)

    def entity(self) -> dict[str, Any]:
        """Returns the keys of the layer's entity. Raises `SceneError`."""
        translator = self._translator
        parallax = translator.parallax(self._layer)
        if not len(self._cells):
            return {"children": {}}
        if self._breaks_as_one:
            translator.unused.use(self._layer.class_, self._layer.properties)
            self._warn_of_what_terrain_ignores()
            return translator.merged(self._terrain() | parallax, self._written)
        self._note_layers_use()
        for stamp, kind in zip(self._cells.stamps, self._kinds, strict=True):
            note_use(translator, stamp.tile, kind)
        children = self._pictures() | self._solids()
        grid = self._breakable_grid()
        if self._collapses and not grid:
            reason = "has `collapse`, but no breakable tile that fills its cell"
            translator.map.warn(self._mark, f"'{self._layer.node.get('name')}' {reason}")
        children |= grid
        children |= self._cell_entities()  # these include the breakable tiles that the grid left
        marked = {name: table(keys, self._mark) for name, keys in children.items()}
        return {"children": marked} | parallax

    def _note_layers_use(self) -> None:
        """Notes which of the layer's class and properties reach an entity.

        They all go to its bodies, and `sprite` also goes to its pictures.
        """
        unused = self._translator.unused
        layer = self._layer
        if (self._roles != "picture").any():
            unused.use(layer.class_, layer.properties)
            return
        heeded = {"solid", "sprite", *as_mapping(self._written.get("sprite"))}
        for name, value in layer.properties.items():
            if name.partition(".")[0] in heeded:
                unused.use(None, {name: value})
        reason = "its layer is only drawn; make the layer `solid`, or give this to an object"
        unused.drop(layer.class_, layer.properties, reason)

    def _placed_at(self, point: Vec2) -> dict[str, Any]:
        """Returns the key that puts an entity at a point of the layer."""
        return {"transform": self._translator.transform(self._layer.offset + point)}

    def _picture(self, block: Block, is_shown: np.ndarray) -> dict[str, Any]:
        """Returns the keys of an entity that shows a block's tiles."""
        fields = {"image": self._cells.picture(block, is_shown), **self._looks}
        sprite = self._translator.sprite(fields, self._layer.tint)
        return self._placed_at(block.middle) | {"sprite": sprite}

    def _warn_of_what_terrain_ignores(self) -> None:
        warn = self._translator.map.warn
        title = f"'{self._layer.node.get('name')}' breaks as one"
        tiles = [stamp.tile for stamp in self._cells.stamps]
        if any(tile.colliders for tile in tiles):
            message = f"{title}, so its picture is what collides, and not its collision shapes"
            warn(self._mark, f"{message}; remove those, or make the tiles `breakable` instead")
        if any(tile.frames or tile.class_ or tile.properties for tile in tiles):
            message = f"{title}, so it ignores what its tiles say of themselves"
            warn(self._mark, f"{message}; move such tiles to another layer")
        if as_flag(self._layer.properties.get("solid")) is False:
            warn(self._mark, f"{title}, so it is solid though `solid` is false; remove that")

    def _terrain(self) -> dict[str, Any]:
        """Returns the keys of a layer that breaks as one."""
        cells = self._cells
        defaults = {"anchor": "bottom", "islands": "stay", "chunks": min(len(cells), _MOST_CHUNKS)}
        given = as_mapping(self._expanded["destructible"])
        destructible = {name: value for name, value in defaults.items() if name not in given}
        all_stamps = np.ones(len(cells.stamps), bool)
        return self._picture(cells.single_block(), all_stamps) | {"destructible": destructible}

    def _pictures(self) -> _Children:
        """Returns the children that draw the tiles which neither break nor are entities."""
        is_drawn = np.isin(self._roles, ("picture", "island"))
        is_animated = np.array([bool(stamp.tile.frames) for stamp in self._cells.stamps])
        children: _Children = {}
        for number, block in enumerate(self._cells.blocks(), 1):
            base = self._picture(block, is_drawn & ~is_animated)
            if animated := self._cells.animations(block, is_drawn & is_animated):
                base[self._translator.stock_name("animated_tiles")] = animated
            layer_sprite = {"sprite": self._written.get("sprite", {})}
            children[f"picture_{number}"] = self._translator.merged(base, layer_sprite)
        return children

    def _solids(self) -> _Children:
        """Returns an unseen static child for each island."""
        translator = self._translator
        groups = self._island_groups()
        islands = []
        for stamp_indices in groups:
            is_in_group = np.zeros(len(self._kinds), bool)
            is_in_group[stamp_indices] = True
            written = self._kinds[stamp_indices[0]].written
            body = as_mapping(translator.expanded(written).get("body"))
            outlines = self._cells.islands(is_in_group, by_row=bool(as_flag(body.get("one_way"))))
            islands += [_Island(outline, written) for outline in outlines]
        islands.sort(key=lambda island: island.outline.bounds)
        if len(groups) == 1 and (self._roles == "island").all():
            numbers = list(range(1, len(islands) + 1))
        else:
            numbers = self._island_numbers([island.outline for island in islands])
        children: _Children = {}
        for number, (outline, written) in zip(numbers, islands, strict=True):
            corner = Vec2(*outline.bounds[:2])
            shape = translator.shape(moved(outline, -corner))
            base = self._placed_at(corner) | {"shape": shape} | STATIC
            hidden = {"sprite": {"visible": False}}
            children[f"solid_{number}"] = translator.merged(base, written) | hidden
        return children

    def _island_groups(self) -> list[list[int]]:
        """Groups the solid stamps by their keys, so that tiles which are alike have no seams."""
        groups: dict[str, list[int]] = {}
        for index in np.flatnonzero(self._roles == "island").tolist():
            groups.setdefault(repr(self._kinds[index].written), []).append(index)
        return list(groups.values())

    def _island_numbers(self, outlines: list[Geometry]) -> list[int]:
        """Numbers islands so that their names do not depend on what the tiles say.

        Take the islands that the layer would have if all its tiles were alike. The first outline
        in each of those gets its number, and all further outlines are numbered after them.
        """
        if not outlines:
            return []
        plain_islands = self._cells.islands(np.ones(len(self._kinds), bool))
        homes = shapely.STRtree(plain_islands).nearest(shapely.point_on_surface(outlines)) + 1
        _, firsts = np.unique(homes, return_index=True)
        is_further = np.ones(len(outlines), bool)
        is_further[firsts] = False
        further_numbers = len(plain_islands) + is_further.cumsum()
        return list(np.where(is_further, further_numbers, homes).tolist())

    def _breakable_grid(self) -> _Children:
        """Returns the child with a `tile_grid` for the breakable tiles that just fill their cells.

        Those are only numbers until they are struck. There is no such child if there are none,
        or if they are too many for a grid.
        """
        translator = self._translator
        cells = self._cells
        cell_size = translator.map.cell
        cell_box = (0, 0, *cell_size)
        fits = np.array(
            [stamp.box == cell_box and stamp.collider is None for stamp in cells.stamps]
        )
        is_grid_stamp = fits & (self._roles == "breakable")
        if not is_grid_stamp.any() or is_grid_stamp.sum() > _MOST_GRID_KINDS:
            return {}
        is_grid_cell = is_grid_stamp[cells.stamp_indices]
        places = cells.places[is_grid_cell]
        corner = places.min(axis=0)
        size = places.max(axis=0) - corner + 1
        if size.prod(dtype=float) > MAX_CELLS:
            return {}
        self._roles[is_grid_stamp] = "grid"

        kind_numbers = is_grid_stamp.cumsum()  # by stamp, counted from 1
        columns, rows = (places - corner).T
        numbers = np.zeros(size[::-1], np.int16)
        numbers[rows, columns] = kind_numbers[cells.stamp_indices[is_grid_cell]]
        bodies: dict[str, tuple[str, Mapping[str, Any]]] = {}
        kinds = [self._grid_kind(index, bodies) for index in np.flatnonzero(is_grid_stamp).tolist()]
        grid = TileGrid(cell_size * translator.unit, translator.y_up, tuple(kinds), numbers)
        grid.collapse = self._collapses
        keys = {
            translator.stock_name("tile_grid"): grid,
            "sprite": self._looks,
            "children": dict(bodies.values()),
        }
        return {"breakable": self._placed_at(Vec2(*(corner * cell_size).tolist())) | keys}

    def _grid_kind(self, stamp_index: int, bodies: dict[str, tuple[str, Mapping[str, Any]]]) -> Any:
        """Returns the fields of a stamp's kind in the grid.

        `bodies` has the name and the keys of each child that collides for the grid. One is added
        for this kind, unless there is one just like it.
        """
        entity = self._translator.expanded(self._stamp_entity(stamp_index))
        settings = as_mapping(entity["destructible"])
        if as_flag(settings.get("stress")) and not self._collapses:
            message = "tiles feel their weight only in a layer that has `collapse`; give it that"
            self._translator.map.warn(self._mark, message)
        material = settings.get("material")
        body = {"material": material, **as_mapping(entity.get("body"))}
        body_keys = {"body": body} | _picked(entity, "tags", "map_properties")
        child = table(body_keys | {"collider": Collider()}, self._mark)
        name, _ = bodies.setdefault(repr(body_keys), (f"solid_{len(bodies) + 1}", child))
        gid = self._cells.stamps[stamp_index].gid
        kind = _picked(entity, "sprite", "destructible", "tags")
        return kind | {"value": gid, "material": body["material"], "body": name}

    def _cell_entities(self) -> _Children:
        """Returns a child for each cell that is an entity of its own."""
        cells = self._cells
        is_entity = np.isin(self._roles, ("breakable", "entity"))
        cell_indices = np.flatnonzero(is_entity[cells.stamp_indices])
        if len(cell_indices) > MAX_ENTITIES:
            raise too_many_entities(text("", self._mark))
        by_stamp = {
            index: self._stamp_entity(index) for index in np.flatnonzero(is_entity).tolist()
        }
        children: _Children = {}
        for index in cell_indices.tolist():
            column, row = cells.places[index].tolist()
            place = self._placed_at(cells.middle(index))
            keys = by_stamp[cells.stamp_indices[index]]
            children[f"cell_{column}_{row}"] = self._translator.merged(place, keys)
        return children

    def _stamp_entity(self, stamp_index: int) -> dict[str, Any]:
        """Returns the keys of the entity for any cell with this stamp, without its place."""
        translator = self._translator
        stamp = self._cells.stamps[stamp_index]
        kind = self._kinds[stamp_index]
        expanded = translator.expanded(kind.written)
        base = tile_entity(translator, stamp.tile, stamp.flags, stamp.scale, self._layer.tint)
        given = as_mapping(expanded.get("sprite"))
        base["sprite"] |= {name: value for name, value in self._looks.items() if name not in given}
        if kind.is_fixed:
            size = Vec2(*stamp.box[2:]) - stamp.box[:2]
            base = {"shape": {"box": size * translator.unit}} | base | STATIC
        if "destructible" in expanded:  # so that it bursts once it is destroyed, as in a grid
            base[translator.stock_name("tile")] = {"value": stamp.gid}
        base |= animation(translator, stamp.tile, stamp.flags, kind.written, expanded)
        return translator.merged(base, kind.written)


def _picked(entity: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    """Returns those of the keys that an entity has, with their values."""
    return {key: entity[key] for key in keys if key in entity}
