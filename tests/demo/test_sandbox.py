import pygame
import pytest

from shardkit import Engine
from shardkit.demo import WINDOW_SIZE, play
from shardkit.demo.sandbox import Sandbox


@pytest.fixture
def window():
    pygame.display.init()
    pygame.font.init()
    yield pygame.display.set_mode(WINDOW_SIZE)
    pygame.quit()


def test_a_click_explodes_and_r_restarts(window, scenes):
    engine = Engine.from_file(scenes / "two_guns.yaml")
    sandbox = Sandbox(engine, window, scenes / "two_guns.yaml")
    pygame.event.post(pygame.event.Event(pygame.MOUSEBUTTONDOWN, button=1, pos=(800, 500)))
    sandbox.frame(1 / 60)
    assert len(engine.destruction.pieces(engine.entity("wall"))) > 10
    pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=pygame.K_r))
    sandbox.frame(0)
    assert (engine.tick, len(engine.destruction.pieces(engine.entity("wall")))) == (0, 1)


def test_the_bundled_scene_plays_until_the_window_is_closed(window):
    pygame.time.set_timer(pygame.QUIT, 300)
    play()
    assert not pygame.display.get_init()
