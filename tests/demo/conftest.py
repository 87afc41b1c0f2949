import pygame
import pytest
from gestures import Hands

from shardkit.demo.game import Game
from shardkit.demo.window import window


@pytest.fixture(autouse=True)
def data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SHARDKIT_DATA", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture
def game():
    with window("test"):
        game = Game()
        yield game
        game.screen.close()


@pytest.fixture
def hands(game):
    return Hands(pygame.event.post, lambda: game.frame(1 / 60))
