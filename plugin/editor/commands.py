"""What the editor's keys do to the selection."""

import pygame

from ..psr import ShardkitError, Vec2
from .arranging import arrange
from .entities import delete, duplicate
from .geometry import Frame, Motion
from .level import Level
from .snapping import Snapping, Underside, down_at

ARROWS = {
    pygame.K_LEFT: Vec2(-1, 0),
    pygame.K_RIGHT: Vec2(1, 0),
    pygame.K_UP: Vec2(0, -1),
    pygame.K_DOWN: Vec2(0, 1),
}
_LONGEST_DROP = 5000.0


class Commands:
    """Each method edits the selection, and raises `ShardkitError` if that is refused."""

    def __init__(self, level: Level, snapping: Snapping) -> None:
        self._level = level
        self._snapping = snapping

    @property
    def _selected(self) -> list[int]:
        if not self._level.selected:
            raise ShardkitError("nothing is selected")
        return self._level.outermost(self._level.selected)

    @property
    def _pixel(self) -> float:
        return 1 / self._level.engine.physics.pixels_per_unit

    def select_all(self) -> None:
        """Selects each top-level entity."""
        self._level.selection = [names for names in self._level.placed.values() if len(names) == 1]

    def delete(self) -> None:
        """Deletes it."""
        delete(self._level, self._selected)

    def duplicate(self) -> None:
        """Puts a copy of it at its right."""
        frame = Frame.around(self._level.engine, self._selected)
        shift = frame.point((1, 0)) - frame.point((-1, 0)) if frame else Vec2(30 * self._pixel, 0)
        whole_pixels = Snapping(grid=0).point(shift, self._pixel)
        duplicate(self._level, self._selected, Motion(whole_pixels))

    def nudge(self, way_on_screen: Vec2, by_grid: bool) -> None:
        """Moves it by a pixel, or by a cell of the grid."""
        engine = self._level.engine
        x, y = way_on_screen * self._pixel * ((self._snapping.grid or 10) if by_grid else 1)
        shift = Vec2(x, -y if engine.physics.is_y_up(engine.settings) else y)
        arrange(self._level, self._selected, Motion(shift))

    def turn(self, degrees: float) -> None:
        """Turns it about its middle, clockwise on the screen."""
        engine = self._level.engine
        degrees *= -1 if engine.physics.is_y_up(engine.settings) else 1
        if frame := Frame.around(self._level.engine, self._selected):
            arrange(self._level, self._selected, Motion(pivot=frame.middle, angle=degrees))

    def drop(self) -> None:
        """Sets it on whatever is under it."""
        engine, entities = self._level.engine, self._selected
        frame = Frame.around(engine, entities)
        underside = Underside.of(
            engine, entities, down_at(engine, frame.middle if frame else Vec2())
        )
        members = {member for entity in entities for member in engine.search(entity)}
        reach = underside.height / 2, _LONGEST_DROP * self._pixel
        shift = underside.drop(engine, Motion(), reach, members)
        if shift is None:
            raise ShardkitError("there is nothing under it to stand on")
        arrange(self._level, entities, Motion(shift))
