"""The screen on which any scene can be played with every tool."""

import functools
from collections.abc import Callable
from pathlib import Path

import pygame

from shardkit import Camera, TickBeginEvent

from .brush import Brush, load_picture
from .levels import scene_of
from .session import Plugins, Session
from .stage import fit_stage, frame_scene, move_view
from .tools import TOOLS, Explode, Play, Tool
from .widgets import GOLD, INK, MIST, PAPER

_TOOL_KEYS = "1234567890fw-"
_HINT = "Drop an image file here to break it.    The wheel zooms, and the right button pans."


class Sandbox(Session):
    """Plays a scene, with tools to break and build. With no path it opens the demo's own."""

    def __init__(
        self,
        path: Path | None,
        plugins: Plugins,
        leave: Callable[[], object],
        view: Camera | None = None,
    ) -> None:
        """It starts with the `view` of another camera, or else frames the scene."""
        super().__init__(path or scene_of("sandbox"), plugins, leave, "back" if view else "menu")
        self._view = view
        has_mouse = any(type(part).__name__ == "Mouse" for part in self.engine.parts())
        self.brush = brush = Brush(self.engine)
        self._brush_keys = {"b": brush.next_shape, "x": brush.next_size, "m": brush.next_material}
        self._tools = [cls(self.engine, brush) for cls in TOOLS if has_mouse or cls is not Play]
        self.tool: Tool = self._tools[TOOLS.index(Play if has_mouse else Explode)]
        self._is_stock_scene = path is None
        self._area: pygame.Rect | None = None
        self._is_held = False
        self.engine.on(TickBeginEvent, self._use_held_tool)

    def _aim_camera(self, window: pygame.Rect, area: pygame.Rect) -> None:
        if self._is_stock_scene and area != self._area:
            fit_stage(self.camera, window, area)
        elif self._area is None:
            framing = self._view or frame_scene(self.engine, window.size)
            self.camera.center = framing.center
            self.camera.zoom = framing.zoom
            self.camera.y_up = framing.y_up
        self._area = area

    def restart(self) -> None:
        """Loads the scene again, and frames it anew."""
        super().restart()
        self._area = None

    def _use_held_tool(self, _: TickBeginEvent) -> None:
        if self._is_held:
            self.tool.hold(self.camera.to_world(self.widgets.pointer))

    def _choose(self, tool: Tool) -> None:
        if tool is self.tool:
            tool.choose_again()
        self.tool = tool
        self._is_held = False

    def _drop(self, path: Path) -> None:
        """Spawns an image as a destructible.

        It falls from the top of the view, since a window is not told where a file was let go.
        """
        picture = load_picture(path)
        width, height = self.camera.size
        self.engine.spawn(
            transform={"position": self.camera.to_world((width / 2, height / 4))},
            sprite={"image": picture, "scale": self.tool.pixel},
            destructible={"material": self.brush.material or "stone", "chunks": 40},
        )
        self.brush.add_outline(picture)
        self.notify(f"{path.name} can now be broken, and its outline is one of the brushes.")

    def _offer_to_scene(self, event: pygame.event.Event) -> bool:
        """Keeps clicks from the scene's parts, unless the tool in hand is `Play`."""
        is_click = event.type in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP)
        if is_click and not isinstance(self.tool, Play):
            return self.inspector.process_event(event)
        return super()._offer_to_scene(event)

    def _handle_unused(self, event: pygame.event.Event) -> None:
        is_left = getattr(event, "button", None) == pygame.BUTTON_LEFT
        key = pygame.key.name(event.key) if event.type == pygame.KEYDOWN else ""
        tools_by_key = dict(zip(_TOOL_KEYS, self._tools, strict=False))
        if key in tools_by_key:
            self._choose(tools_by_key[key])
        elif key in self._brush_keys:
            self._brush_keys[key]()
        elif event.type == pygame.DROPFILE:
            self._drop(Path(event.file))
        elif event.type == pygame.MOUSEBUTTONDOWN and is_left:
            self.widgets.pointer = event.pos
            self._is_held = True
            self.tool.press(self.camera.to_world(event.pos))
        elif event.type == pygame.MOUSEBUTTONUP and is_left and self._is_held:
            self._is_held = False
            self.tool.release(self.camera.to_world(event.pos))
            if self.tool.message:
                self.notify(self.tool.message)
        else:
            move_view(self.camera, event)

    def _draw_overlay(self, area: pygame.Rect) -> None:
        self._draw_tool()
        self._draw_toolbar(area)

    def _draw_tool(self) -> None:
        """Draws the line that is being dragged out, or the brush under the pointer."""
        widgets = self.widgets
        if self._is_held and self.tool.draws_line:
            start = self.camera.to_screen(self.tool.start)
            if max(map(abs, start)) < 1e5:
                pygame.draw.line(widgets.surface, GOLD, start, widgets.pointer, 2)
        if self.tool.draws_brush:
            outline = self.brush.area(self.camera.to_world(widgets.pointer))
            pygame.draw.lines(widgets.surface, PAPER, True, [*map(self.camera.to_screen, outline)])

    def _draw_toolbar(self, area: pygame.Rect) -> None:
        """Draws a row of tools, a row of the brush's settings, and a hint."""
        widgets = self.widgets
        widgets.surface.fill(INK, (area.left, area.top, area.width, 90))
        places = widgets.row(
            pygame.Rect(area.left, area.top + 8, area.width, 26), len(self._tools), 116
        )
        for key, tool, rect in zip(_TOOL_KEYS, self._tools, places, strict=False):
            choose = functools.partial(self._choose, tool)
            widgets.button(
                type(tool).__name__.lower(), key.upper(), rect, choose, lit=tool is self.tool
            )
        brush = self.brush
        labels = (
            f"brush: {brush.shape}",
            f"size: {brush.radius}",
            f"material: {brush.material or 'its own'}",
        )
        places = widgets.row(pygame.Rect(area.left, area.top + 39, area.width, 26), 3, 174)
        for label, (key, act), rect in zip(labels, self._brush_keys.items(), places, strict=True):
            widgets.button(label, key.upper(), rect, act)
        hint = "A click selects." if self.inspector.visible else f"{self.tool.hint}    {_HINT}"
        widgets.text(hint, 18, MIST, midtop=(area.centerx, area.top + 72))
