"""The first view of a scene shows all that there is to see."""

import pygame
import pytest

from shardkit.demo import WINDOW_SIZE, frame_scene

LARGE = {"transform": {"position": (1500, 1500)}}
MAKERS = {
    "tiles": lambda engine: engine.add_tiles(["#" * 30] * 30, 100, {"#": {}}),
    "picture": lambda engine: engine.spawn(
        **LARGE, sprite={"image": pygame.Surface((30, 30)), "scale": 100}
    ),
    "breakable": lambda engine: engine.spawn(
        **LARGE, shape={"box": (3000, 3000)}, destructible={"chunks": 2}
    ),
}


def view_beside_a_ball(engine):
    engine.spawn(transform={"position": (50, 50)}, shape={"circle": 5})
    return pygame.Rect(frame_scene(engine, WINDOW_SIZE).view)


@pytest.mark.parametrize("kind", MAKERS)
def test_a_large_thing_is_shown_whole_beside_a_small_one(engine, kind):
    MAKERS[kind](engine)
    assert view_beside_a_ball(engine).contains((0, 0, 3000, 3000))


def test_plain_ground_may_run_out_of_the_view(engine):
    engine.spawn(transform={"position": (0, 600)}, shape={"box": (9000, 20)})
    assert view_beside_a_ball(engine) == (0, 0, *WINDOW_SIZE)
