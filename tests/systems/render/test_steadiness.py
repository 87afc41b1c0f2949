"""What the camera follows holds still, neighbours meet, and limits hold."""

import random

import numpy as np
import pygame
import pytest

import shardkit as sk


def plain(size, color):
    picture = pygame.Surface(size)
    picture.fill(color)
    return picture


def drawn(engine, size, camera=None):
    screen = pygame.Surface(size, pygame.SRCALPHA)
    engine.draw(screen, camera)
    return screen


@pytest.mark.parametrize("seed", range(12))
def test_a_followed_sprite_and_its_child_keep_their_place_on_the_screen(weightless, seed):
    rng = random.Random(seed)
    size = rng.randint(9, 20), rng.randint(9, 20)
    hat = {"transform": {"position": (0.3, -20)}, "sprite": {"image": plain((7, 4), "blue")}}
    weightless.spawn(
        shape={"box": size},
        sprite={"image": plain(size, "red"), "pixel_art": True},
        body={"velocity": (rng.uniform(-150, 150), rng.uniform(-99, 99))},
        camera={"lag": rng.choice([0, 0.05]), "zoom": rng.choice([1, 2, 1.37])},
        children={"hat": hat},
    )
    dt = 1 / rng.choice([60, 75, 144])
    places = []
    for _ in range(round(1.3 / dt)):
        weightless.update(dt)
        places.append(tuple(drawn(weightless, (201, 150)).get_bounding_rect()))
    assert len(set(places[-40:])) == 1


@pytest.mark.parametrize("seed", range(8))
def test_neighbours_show_no_seam_in_any_frame_of_a_zoom_or_a_move(engine, seed):
    rng = random.Random(seed)
    side = rng.choice([15, 16, 32])
    looks = [
        {"sprite": {"image": plain((side, side), "green"), "pixel_art": True}},
        {"sprite": {"image": plain((side, side), "green")}},
        {"sprite": {"color": "green"}, "shape": {"box": (side, side)}},
    ]
    places = [(x * side, y * side) for x in range(-5, 6) for y in range(-5, 6)]
    children = {
        f"c{n}": {"transform": {"position": at}, **looks[seed % 3]} for n, at in enumerate(places)
    }
    engine.spawn(name="wall", transform={}, children=children)
    camera = sk.Camera((0, 0))
    for frame in range(40):
        if frame % 8 == 0:
            camera.zoom = rng.uniform(0.6, 3.3)
        if frame % 8 == 6:
            engine.set("wall/transform.position", (rng.uniform(-3, 3), rng.uniform(-3, 3)))
        engine.step()
        assert pygame.surfarray.array_alpha(drawn(engine, (80, 80), camera)).min() == 255


def test_a_shake_keeps_within_the_limits(engine):
    camera = sk.Camera((0, 250))
    camera.limits = 0, 0, 1000, 500
    camera.shake(30, 2)
    corners = []
    for _ in range(40):
        engine.step()
        drawn(engine, (200, 100), camera)
        corners.append(camera.to_world((0, 0)))
    assert np.min(corners, axis=0)[0] == pytest.approx(0, abs=1e-9)
    assert np.ptp(corners, axis=0).min() > 10


@pytest.mark.parametrize(
    "item", [{"text": {"words": "Hi", "size": 50}}, {"bar": {"size": (180, 9)}}]
)
def test_what_is_anchored_takes_the_same_share_of_any_window(engine, item):
    engine.spawn(camera={"size": (240, 135)})
    engine.spawn(**{name: fields | {"anchor": "topleft"} for name, fields in item.items()})
    small, large = (drawn(engine, (240 * n, 135 * n)).get_bounding_rect() for n in (4, 16))
    assert np.array(large) / 4 == pytest.approx(np.array(small), rel=0.03)
