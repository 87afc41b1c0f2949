"""The middle of the editor's window, where the mouse selects, drags and places."""

import numpy as np
import pygame
import shapely

from ..ecs import Box, Transform
from ..engine.inspector.painter import ACCENT, TEXT, Spot
from ..engine.inspector.picking import Marks, draw_marks, pick
from ..psr import Vec2
from ..systems.destruction import Piece
from ..systems.geometry import Floats
from ..systems.images import Sprite
from ..systems.physics import Body, Joint, Shape
from ..systems.render import Camera
from ..systems.water import Water
from . import marks
from .drags import GROUND_REACH, BoxDrag, Drag, MoveDrag
from .forecast import Outlook
from .geometry import Line, ends_of, frame_of, is_bare_joint, outline_of
from .grips import Grip, GripDrag, Grips
from .level import Level
from .palette import Palette
from .snapping import Snapping

_SLACK = 4
"""The pointer may move this many pixels before a click becomes a drag."""
_GRIP_RADIUS = 7
_MOST_OUTLINED = 100
"""More entities than this have one outline around them all."""
_MOST_CHUNKS = 1000
_CHUNK_LINES = "#20242e"


class Viewport:
    """Shows the level through a camera, and turns presses of the left button into edits."""

    def __init__(self, level: Level, snapping: Snapping, palette: Palette) -> None:
        self.camera = Camera()
        self.drag: Drag | None = None
        self.pointer: Spot = (0, 0)
        self.has_shift = False
        self._level = level
        self._snapping = snapping
        self._palette = palette
        self._pressed_at: Spot | None = None
        self._pressed_on: Grip | int | None = None
        self._was_selected = False
        self._version = -1
        self._sizeless: list[tuple[int, Vec2]] = []
        self._unseen: list[Line] = []
        self._shown: object = None
        self._grips = Grips(level, snapping, 1.0)
        self._outlines: list[Line] = []
        self._chunks: list[Floats] = []

    def frame(self, box: Box | None, area: pygame.Rect) -> None:
        """Shows a part of the world in a part of the window. With none, it shows a whole screen."""
        physics = self._level.engine.physics
        camera = self.camera
        window = camera.size
        camera.y_up = physics.is_y_up(self._level.engine.settings)
        camera.size = Vec2(*area.size)
        camera.frame(
            box or (0, 0, 1280 / physics.pixels_per_unit, 720 / physics.pixels_per_unit), 30
        )
        camera.zoom = min(max(camera.zoom, 1e-3), physics.pixels_per_unit)
        camera.size = window
        camera.pan(window / 2 - area.center)

    # What follows from the level and the selection.

    def _catch_up(self) -> None:
        level = self._level
        if self._version != level.version:
            self._version = level.version
            self._sizeless = self._find_sizeless()
            self._unseen = self._find_unseen()
        shown = level.version, level.selection, self.camera.zoom
        if shown == self._shown:
            return
        self._shown = shown
        engine = level.engine
        self._grips = Grips(level, self._snapping, self.camera.zoom)
        members = [member for entity in level.selected for member in engine.search(entity)]
        self._chunks = []
        if len(members) > _MOST_OUTLINED:
            self._outlines = [self._grips.frame.outline] if self._grips.frame else []
            return
        self._outlines = [outline_of(engine, each) for each in members]
        for entity in members:
            if engine.has(entity, Piece) and len(self._chunks) < _MOST_CHUNKS:
                chunks = engine.destruction.chunks(entity)
                shapes = chunks.shapes(np.arange(min(len(chunks), _MOST_CHUNKS)))
                rings = shapely.get_rings(shapely.get_parts(shapes))
                self._chunks += map(shapely.get_coordinates, rings)

    def _find_sizeless(self) -> list[tuple[int, Vec2]]:
        """Returns each top-level entity that has a place but no size, with that place."""
        engine = self._level.engine
        found = []
        for entity, names in self._level.placed.items():
            if len(names) > 1 or engine.bounds(entity):
                continue
            if is_bare_joint(engine, entity):
                if ends := ends_of(engine, engine.component(entity, Joint)):
                    found.append((entity, (ends[0] + ends[1]) / 2))
            elif engine.has(entity, Transform):
                found.append((entity, frame_of(engine, entity).world_position))
        return found

    def _find_unseen(self) -> list[Line]:
        """Returns the outlines of the places that are not drawn, such as sensors and winds."""
        engine = self._level.engine
        outlines = []
        for entity, _ in engine.query(Shape, without=Water):
            sprite = engine.try_component(entity, Sprite)
            body = engine.try_component(entity, Body)
            if not sprite.visible if sprite else body is not None and body.sensor:
                outlines.append(outline_of(engine, entity))
        return outlines[:_MOST_OUTLINED]

    def _marks(self) -> Marks:
        return [(entity, self.camera.to_screen(point)) for entity, point in self._sizeless]

    def grip_at(self, spot: Spot) -> Grip | None:
        """Returns the nearest grip within reach of a spot, or None."""
        self._catch_up()
        grips = self._grips.all
        offsets = marks.on_screen(self.camera, [grip.point for grip in grips]) - spot
        distances = np.hypot(*offsets.T)
        return grips[distances.argmin()] if grips and distances.min() <= _GRIP_RADIUS else None

    def _lineage_at(self, spot: Spot) -> list[int]:
        """Returns the level's entity at a spot, after its ancestors."""
        level = self._level
        entity = pick(level.engine, self.camera, spot, self._marks())
        lineage = [] if entity is None else level.engine.search(entity, where="up")
        return [each for each in reversed(lineage) if each in level.placed]

    # The left button.

    @property
    def is_held(self) -> bool:
        """It is true while the button is down in the viewport."""
        return self._pressed_at is not None

    def press(self, spot: Spot) -> None:
        """Places the chosen item, or takes hold of a grip, or selects. Raises `ShardkitError`."""
        level = self._level
        self.pointer = spot
        if self._palette.chosen is not None:
            self.place()
            return
        self._pressed_at = spot
        self._pressed_on = self.grip_at(spot)
        lineage = [] if self._pressed_on else self._lineage_at(spot)
        if lineage:
            selected = level.selected
            held = next((each for each in lineage if each in selected), None)
            self._was_selected = held is not None
            if held is None:
                # Among the children of one thing, a click goes from child to child.
                parents = {level.engine.parent(each) for each in selected}
                siblings = [each for each in lineage if level.engine.parent(each) in parents]
                held = (siblings or lineage[:1])[-1]
                level.select([*selected, held] if self.has_shift else [held])
            self._pressed_on = held

    def place(self) -> None:
        """Places the chosen item under the pointer. It stays in hand if Shift is held."""
        self._aim()
        self._palette.place()
        if not self.has_shift:
            self._palette.choose(None)

    def _aim(self) -> Line:
        return self._palette.aim(
            self.camera.to_world(self.pointer), GROUND_REACH / self.camera.zoom
        )

    def follow_pointer(self) -> None:
        """Starts a drag or goes on with it. Raises `ShardkitError` if it could not be written."""
        if self._pressed_at is None:
            return
        if self.drag is None and (Vec2(*self.pointer) - self._pressed_at).length > _SLACK:
            start, on = self.camera.to_world(self._pressed_at), self._pressed_on
            if isinstance(on, Grip):
                self.drag = GripDrag(on, start)
            elif on is None:
                self.drag = BoxDrag(self._level, start, self.has_shift)
            else:
                self.drag = MoveDrag(self._level, self._snapping, start, self.camera.zoom)
        if self.drag is not None:
            self._grips.keeps_proportions = self.has_shift
            self.drag.move(self.camera.to_world(self.pointer))

    def release(self) -> None:
        """Ends a drag, or a click. Raises `ShardkitError` if the edit is refused."""
        self.follow_pointer()
        drag, spot = self.drag, self._pressed_at
        self.drag = self._pressed_at = None
        if drag is not None:
            drag.finish()
        elif spot is not None:
            self._click(spot)

    def _click(self, spot: Spot) -> None:
        """A click on what is selected goes one child deeper, or with Shift lets go of it."""
        level, on = self._level, self._pressed_on
        if on is None and not self.has_shift:
            level.select([])
        elif isinstance(on, int) and self._was_selected:
            lineage = self._lineage_at(spot)
            if self.has_shift:
                level.select(each for each in level.selected if each != on)
            elif len(level.selected) > 1 or on not in lineage[:-1]:
                level.select([on])
            else:
                level.select([lineage[lineage.index(on) + 1]])

    def cancel(self) -> None:
        """Drops any drag."""
        if self.drag is not None:
            self.drag.cancel()
        self.drag = self._pressed_at = None

    def draw(self, surface: pygame.Surface, outlook: Outlook | None) -> None:
        """Draws the level, and the editor's marks over it, within the surface's clip."""
        self._catch_up()
        camera, engine = self.camera, self._level.engine
        marks.draw_grid(surface, camera, self._snapping.grid / engine.physics.pixels_per_unit)
        engine.draw(surface, camera)
        marks.draw_lines(surface, camera, self._unseen, TEXT)
        draw_marks(surface, self._marks(), TEXT)
        if self.drag is not None:
            marks.draw_lines(surface, camera, self.drag.lines, ACCENT)
            return
        marks.draw_lines(surface, camera, self._chunks, _CHUNK_LINES)
        if outlook is not None:
            marks.draw_outlook(surface, camera, outlook)
        if self._palette.chosen is not None:
            if surface.get_clip().collidepoint(self.pointer):
                underside = self._aim()
                self._palette.draw_ghost(surface, camera)
                marks.draw_lines(surface, camera, [sorted(underside)], ACCENT)
            return
        selected = set(self._level.selected)
        draw_marks(surface, [mark for mark in self._marks() if mark[0] in selected])
        marks.draw_lines(surface, camera, self._outlines, ACCENT)
        marks.draw_lines(surface, camera, self._grips.guides, marks.FLOATING)
        marks.draw_grips(surface, camera, self._grips.all)
