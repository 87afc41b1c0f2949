"""An editor on a file of the test's own, with hands to work it."""

import pygame
import pytest
from gestures import Hands

from shardkit import Vec2
from shardkit.editor.editor import Editor


class Desk(Hands):
    def __init__(self, path):
        self.path = path
        self.screen = pygame.Surface((1280, 720))
        self.editor = Editor(path)
        self.level = self.editor.level
        self.engine = self.level.engine
        super().__init__(self.editor.handle, self._frame)
        self.wait()

    def _frame(self):
        self.editor.update(0.1)
        self.editor.draw(self.screen)

    @property
    def text(self):
        return self.level.files.texts[self.level.files.path]

    @property
    def message(self):
        return self.editor.message[0]

    def look_at(self, point, zoom=1):
        camera = self.editor.viewport.camera
        camera.zoom = zoom
        camera.center = Vec2(*point) + Vec2(88, 13) / zoom
        self.wait()

    def spot(self, point):
        return self.editor.viewport.camera.to_screen(point)

    def region(self, name):
        return next((each for each in self.editor.painter.regions if each.name == name), None)

    def press(self, name):
        """Clicks a widget, and scrolls the palette or the panel to it if need be."""
        pointer = (80, 400) if name.startswith("place ") else (1100, 600)
        for notch in [50] + [-1] * 60:
            if self.region(name):
                break
            self.send(pygame.MOUSEMOTION, pos=pointer, rel=(0, 0), buttons=(0, 0, 0))
            self.send(pygame.MOUSEWHEEL, y=notch)
            self.wait()
        self.click(self.region(name).rect.center)

    def fill_in(self, name, text):
        self.press(name)
        self.type(text)

    def place(self, name, point):
        self.press(f"place {name}")
        self.click(self.spot(point))

    def select(self, *paths):
        self.level.select(map(self.engine.entity, paths))
        self.wait()

    def move(self, start, end):
        self.drag(self.spot(start), self.spot(end))

    def control(self, letter):
        self.key(ord(letter), pygame.KMOD_LCTRL)

    def forecast(self):
        self.wait(2)
        for _ in self.editor.forecast._work:
            pass
        self.wait()
        return self.editor.forecast.outlook


@pytest.fixture
def desk_for(tmp_path):
    pygame.font.init()
    desks = []

    def open_desk(text=None, at=(0, 0)):
        path = tmp_path / "level.yaml"
        if text is not None:
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        desks.append(Desk(path))
        desks[-1].look_at(at)
        return desks[-1]

    yield open_desk
    for desk in desks:
        desk.editor.close()
