"""The inspector's sheet of fields, with what only an editor can change: names and components."""

import functools
from collections.abc import Callable
from typing import Any

import pygame

from ..ecs import FieldInfo
from ..ecs.app import core_of
from ..ecs.catalog import Address
from ..engine.inspector.field_text import format_data, parse_list_or_mapping
from ..engine.inspector.painter import ACCENT, BAD, DIM, ROW, TEXT, Button, Painter
from ..engine.inspector.sheet import NAME_WIDTH, RowPainter, Sheet
from ..engine.scene_text import Changes, Entries, FieldKeys
from ..psr import Plain, Role, ShardkitError, Vec2
from ..systems.destruction import Destructible
from ..systems.physics import Shape
from .arranging import area_data
from .components import as_typed, remove_key, set_field, set_key, set_tags
from .entities import rename
from .level import Level

_KEPT_BY_THE_GAME = {
    *("collider", "piece", "follower", "tile", "tile_grid", "animated_tiles", "projectile"),
    *("alight", "waiting_rule", "rule_backlog", "map_properties", "walls"),
}
_FOLDED_AT_FIRST = {"transform", "shape", "body", "sprite"}
_SIZE = 40.0
"""A new shape, anchor area or step is this many pixels wide."""


class _FieldWriter:
    """Takes a sheet's values into the level. All those of one drag are undone together."""

    def __init__(self, level: Level) -> None:
        self._level = level
        self._first_step: int | None = None

    def set(self, path: str, value: Any) -> None:
        """Sets a field. Raises `ShardkitError` if the level would not load with it."""
        if self._first_step is None:
            self._first_step = self._level.steps
        set_field(self._level, path, value)
        self._level.join_steps(self._first_step)

    def finish(self) -> None:
        """Ends the current edit, so that the next change is undone separately."""
        self._first_step = None


class Panel(Sheet):
    """Shows what a scene can say of the first selected entity, or with none of the world."""

    def __init__(self, level: Level, painter: Painter) -> None:
        self.fields = _FieldWriter(level)
        super().__init__(level.engine, painter, self.fields)
        self._level = level
        self._folded |= _FOLDED_AT_FIRST
        self._is_adding = False
        self._described: tuple[object, Any] = (None, None)

    def _shows(self, info: FieldInfo) -> bool:
        return info.role not in (Role.OUTPUT, Role.STATE)

    def _owners(self, entity: int | None) -> list[tuple[str, Address]]:
        return [owner for owner in super()._owners(entity) if self._is_written(*owner)]

    def _is_written(self, title: str, address: Address) -> bool:
        try:
            FieldKeys.of(self._app, address)
        except ShardkitError:
            return False
        return title not in _KEPT_BY_THE_GAME and not title.startswith("shardkit_")

    def _expanded(self, entity: int) -> Any:
        """Returns all that the files say of an entity, or else why they say nothing."""
        key = self._level.version, entity
        if self._described[0] != key:
            try:
                said: Any = Entries(self._app, Changes(self._level.files)).of(entity).expanded
            except ShardkitError as error:
                said = str(error)
            self._described = key, said
        return self._described[1]

    def _rows(self, entity: int | None, width: int) -> list[RowPainter]:
        if entity is None or self._level.problems:
            return super()._rows(entity, width)
        said = self._expanded(entity)
        if isinstance(said, str):
            lines = self._painter.wrapped(said, width - 24)
            notes: list[RowPainter] = [
                functools.partial(self._draw_note, each, BAD) for each in lines
            ]
            return notes + super()._rows(entity, width)
        level = self._level
        rows = self._box(
            "name", level.placed[entity][-1], width, functools.partial(rename, level, entity)
        )
        if "repeat" in said:
            repeat = {key: data for key, data in said["repeat"].items() if key != "copies"}
            rows += self._box("repeat", format_data(repeat), width, self._repeat_setter(entity))
        else:
            tags = ", ".join(sorted(self._app.tags(entity)))
            rows += self._box(
                "tags", tags, width, lambda text: set_tags(level, entity, _words(text))
            )
        file = Changes(level.files).file_of(("entities", level.placed[entity][0]))
        if file != level.files.path:
            rows.append(
                functools.partial(self._draw_note, f"It is written in {file.name}.", ACCENT)
            )
        rows.append(self._draw_add_button)
        if self._is_adding:
            return rows + self._rows_of_additions(entity, said, width)
        return rows + super()._rows(entity, width)

    def start_renaming(self) -> None:
        """Starts typing over the selected entity's name."""
        for entity in self._level.selected[:1]:
            self.scroller.first = 0
            name = self._level.placed[entity][-1]
            self.entry.start("name", name, functools.partial(rename, self._level, entity))

    def _box(
        self, name: str, text: str, width: int, accept: Callable[[str], object]
    ) -> list[RowPainter]:
        """Returns a row with a name and a box to type in, and those of any refusal."""

        def draw(row: pygame.Rect) -> None:
            self._painter.text(name, pygame.Rect(*row.topleft, NAME_WIDTH // 2, ROW))
            cell = pygame.Rect(
                row.left + NAME_WIDTH // 2, row.top + 1, row.width - NAME_WIDTH // 2, ROW - 2
            )
            self.entry.draw(name, cell, text)
            self._painter.add_region(name, cell, lambda _: self.entry.start(name, text, accept))

        return [draw, *self._rows_of_refusal(name, width)]

    def _repeat_setter(self, entity: int) -> Callable[[str], object]:
        def accept(text: str) -> None:
            if not text.strip():
                remove_key(self._level, entity, "repeat")
                return
            fields = as_typed(parse_list_or_mapping(text))
            entries = Entries(self._app, changes := Changes(self._level.files))
            copies = changes.get((*entries.of(entity).keys, "repeat", "copies"))
            has_copies = copies and isinstance(fields, dict)
            set_key(
                self._level, entity, "repeat", fields | {"copies": copies} if has_copies else fields
            )

        return accept

    def _draw_heading(self, title: str, address: Address, row: pygame.Rect) -> None:
        super()._draw_heading(title, address, row)
        entity = address.entity
        if (
            entity is not None
            and address.subsystem is None
            and self._describe_owner(address) == "component"
        ):
            cross = pygame.Rect(row.right - 20, row.top, 20, ROW)
            self._painter.text(
                "x", cross, TEXT if cross.collidepoint(self._painter.pointer) else DIM
            )
            self._painter.add_region(
                f"remove {title}",
                cross,
                lambda _: remove_key(self._level, entity, title),
                hint=f"Removes the {title}.",
            )

    # Adding.

    def _draw_add_button(self, row: pygame.Rect) -> None:
        def toggle() -> None:
            self._is_adding = not self._is_adding

        hint = "Adds a component, an anchor's area, corners to drag, or a row of copies."
        self._painter.buttons(row, row.top - 1, Button("add", toggle, self._is_adding, hint))

    def _rows_of_additions(self, entity: int, said: Any, width: int) -> list[RowPainter]:
        engine = self._app
        additions: dict[str, Callable[[], object]] = {}
        shape = engine.try_component(entity, Shape)
        if shape is not None and shape.box is not None:
            additions["corners"] = functools.partial(self._add_corners, entity, shape.box / 2)
        if engine.has(entity, Destructible):
            additions["anchor area"] = functools.partial(self._add_anchor_area, entity)
        components = sorted(entry.name for entry in core_of(engine).catalog.components)
        for name in "repeat", *components:
            if name not in said and name not in _KEPT_BY_THE_GAME:
                additions[name] = functools.partial(self._add_key, entity, name)
        buttons = [Button(name, self._closing(add)) for name, add in additions.items()]
        rows = self._box("fields", "", width, str) if self.entry.refusal_of("fields") else []
        return rows + [
            functools.partial(self._draw_buttons, buttons[start : start + 3])
            for start in range(0, len(buttons), 3)
        ]

    def _draw_buttons(self, buttons: list[Button], row: pygame.Rect) -> None:
        area = pygame.Rect(*row.topleft, (row.width + 4) // 3 * len(buttons) - 4, ROW)
        self._painter.buttons(area, row.top, *buttons, height=ROW - 2)

    def _closing(self, add: Callable[[], object]) -> Callable[[], None]:
        def act() -> None:
            add()
            self._is_adding = bool(self.entry.refusal_of("fields"))

        return act

    def _add_key(self, entity: int, name: str) -> None:
        """Adds a component. If it needs some fields, a box asks for them."""
        size = _round(_SIZE / self._level.engine.physics.pixels_per_unit)
        left, _, right, _ = self._app.bounds(entity) or (0, 0, size, 0)
        first_fields: dict[str, Plain] = {
            "shape": {"box": [size, size]},
            "mover": {"path": [[_round(3 * size), 0]]},
            "repeat": {"count": 3, "step": [_round(right - left), 0]},
        }

        def add(fields: Plain) -> None:
            set_key(self._level, entity, name, fields)
            self._folded.discard(name)
            self._is_adding = False

        self.entry.start("fields", "{}", lambda text: add(as_typed(parse_list_or_mapping(text))))
        self.entry.attempt("fields", lambda: add(first_fields.get(name, {})))

    def _add_corners(self, entity: int, half: Vec2) -> None:
        corners = [(x * half.x, y * half.y) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
        with self._level.editing() as writer:
            writer.set(entity, "shape", "polygon", corners)

    def _add_anchor_area(self, entity: int) -> None:
        engine = self._level.engine
        size = _SIZE / engine.physics.pixels_per_unit
        x, y = engine.destruction.family(entity).chunks.centroid[0].tolist()
        with self._level.editing() as writer:
            anchors = [
                area_data(writer, each) for each in engine.component(entity, Destructible).anchor
            ]
            writer.set(
                entity, "destructible", "anchor", [*anchors, {"box": [size, size], "at": [x, y]}]
            )


def _round(length: float) -> float:
    return float(f"{length:.3g}")


def _words(text: str) -> list[str]:
    return list(dict.fromkeys(word.strip() for word in text.split(",") if word.strip()))
