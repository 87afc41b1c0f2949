"""Any scene, with every tool."""

import functools
from collections.abc import Callable
from pathlib import Path

import pygame

from shardkit import TickBeginEvent

from .levels import scene_of
from .palette import GOLD, INK, MIST
from .session import Plugins, Session
from .stage import fit_stage, frame_scene, move_view
from .tools import TOOLS, Explode, Play, Tool


class Sandbox(Session):
    def __init__(self, path: Path | None, plugins: Plugins, leave: Callable[[], object]) -> None:
        super().__init__(path or scene_of("sandbox"), plugins, leave)
        has_mouse = any(type(part).__name__ == "Mouse" for part in self.engine.parts())
        self._tools = [cls(self.engine) for cls in TOOLS if has_mouse or cls is not Play]
        self.tool: Tool = self._tools[TOOLS.index(Play if has_mouse else Explode)]
        self._is_ours = path is None
        self._area: pygame.Rect | None = None
        self._is_held = False
        self.engine.on(TickBeginEvent, self._hold)

    def _aim_camera(self, window: pygame.Rect, area: pygame.Rect) -> None:
        if self._is_ours and area != self._area:
            fit_stage(self.camera, window, area)
        elif self._area is None:
            framing = frame_scene(self.engine, window.size)
            self.camera.center, self.camera.zoom = framing.center, framing.zoom
            self.camera.y_up = framing.y_up
        self._area = area

    def _hold(self, _: TickBeginEvent) -> None:
        if self._is_held:
            self.tool.hold(self.camera.to_world(self.widgets.pointer))

    def _choose(self, tool: Tool) -> None:
        if tool is self.tool:
            tool.choose_again()
        self.tool, self._is_held = tool, False

    def _is_taken(self, event: pygame.event.Event) -> bool:
        if event.type in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP) and not isinstance(
            self.tool, Play
        ):
            return self.inspector.process_event(event)
        return super()._is_taken(event)

    def _handle_own(self, event: pygame.event.Event) -> None:
        is_left = getattr(event, "button", None) == pygame.BUTTON_LEFT
        if event.type == pygame.KEYDOWN and 0 <= event.key - pygame.K_1 < len(self._tools):
            self._choose(self._tools[event.key - pygame.K_1])
        elif event.type == pygame.MOUSEBUTTONDOWN and is_left:
            self.widgets.pointer, self._is_held = event.pos, True
            self.tool.press(self.camera.to_world(event.pos))
        elif event.type == pygame.MOUSEBUTTONUP and is_left and self._is_held:
            self._is_held = False
            self.tool.release(self.camera.to_world(event.pos))
        else:
            move_view(self.camera, event)

    def _draw_own(self, area: pygame.Rect) -> None:
        widgets = self.widgets
        if self._is_held and self.tool.draws_line:
            start = self.camera.to_screen(self.tool.start)
            if max(map(abs, start)) < 1e5:
                pygame.draw.line(widgets.surface, GOLD, start, widgets.pointer, 2)
        widgets.surface.fill(INK, (area.left, area.top, area.width, 60))
        places = widgets.row(
            pygame.Rect(area.left, area.top + 8, area.width, 26), len(self._tools), 116
        )
        for number, (tool, rect) in enumerate(zip(self._tools, places, strict=True), 1):
            choose = functools.partial(self._choose, tool)
            widgets.button(
                type(tool).__name__.lower(), str(number), rect, choose, tool is self.tool
            )
        hint = f"{self.tool.hint}    The wheel zooms, and the right button pans."
        widgets.text(hint, 18, MIST, midtop=(area.centerx, area.top + 41))
