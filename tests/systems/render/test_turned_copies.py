"""Moving things are drawn from copies that are cheap, and never more than about a pixel out."""

import gc
import random

import numpy as np
import pygame
import pytest
from pictures import draw_list_of
from props import block

from shardkit import Camera, Engine, Transform
from shardkit.systems.render import budget
from shardkit.systems.render.art import painting

SIZE = (120, 120)


@pytest.fixture
def window():
    yield pygame.display.set_mode(SIZE)
    pygame.display.quit()


def picture(engine, surface=None):
    surface = surface or pygame.Surface(SIZE)
    surface.fill("black")
    engine.draw(surface, Camera((0, 0)))
    return pygame.surfarray.array3d(surface)


def exact_picture(engine):
    """A thing that is new, and has no velocity, is drawn exactly."""
    other = Engine()
    other.restore(engine.snapshot())
    return picture(other)


def shown_surfaces(engine):
    return [blit[0] for run in draw_list_of(engine)._runs for blit in run.blits]


def test_a_wheel_needs_no_new_copy_after_one_turn(weightless):
    wheel = weightless.spawn(shape={"circle": 11}, sprite={"color": "red"})
    seen = []
    for degrees in range(0, 3600, 7):
        weightless.component(wheel, Transform).angle = degrees
        picture(weightless)
        seen += shown_surfaces(weightless)
    assert 50 < len({id(surface) for surface in seen}) <= 65


@pytest.mark.parametrize("seed", range(6))
def test_a_turning_thing_is_never_far_from_its_exact_picture(weightless, seed):
    chance = random.Random(seed)
    size = chance.uniform(8, 20 + 12 * seed), chance.uniform(6, 20)
    thing = weightless.spawn(shape={"box": size}, sprite={"color": "white"})
    for _ in range(25):
        weightless.component(thing, Transform).angle += chance.uniform(-2, 9)
        shown, exact = (
            pixels.any(axis=2) for pixels in (picture(weightless), exact_picture(weightless))
        )
        assert not (shown & ~painting.texels_near(exact, 3)).any()
        assert not (exact & ~painting.texels_near(shown, 3)).any()


def test_a_spinning_piece_fades_without_its_twin(weightless):
    for x, rubble in (-30, {"lifetime": 0.5, "fade": 0.5}), (30, {}):
        crate = block(weightless, (x, 0), (20, 20), chunks=2, rubble=rubble)
        weightless.physics.body(crate).angular_velocity = 6
        weightless.destruction.shatter(crate)
    for _ in range(20):
        weightless.step()
        picture(weightless)
    alphas = sorted(surface.get_alpha() for surface in shown_surfaces(weightless))
    assert alphas[1] < 128
    assert alphas[2:] == [255, 255]


@pytest.mark.parametrize("depth", [16, 24, 32])
@pytest.mark.parametrize("material", ["wood", "glass"])
def test_pieces_come_out_as_a_plain_blit_shows_them(weightless, material, depth):
    weightless.particles.enabled = False
    weightless.destruction.shatter(block(weightless, (0, 0), (50, 50), material=material), speed=60)
    weightless.step(20)
    drawn = picture(weightless, pygame.Surface(SIZE, depth=depth)).astype(int)
    plain = pygame.Surface(SIZE, depth=depth)
    plain.blits([blit[:2] for run in draw_list_of(weightless)._runs for blit in run.blits])
    assert drawn.any()
    one_step = 9 if depth == 16 else 0
    assert np.abs(drawn - pygame.surfarray.array3d(plain)).max() <= one_step


@pytest.mark.parametrize("more_frames", range(4))
def test_a_game_soon_shows_exactly_what_has_come_to_rest(weightless, window, more_frames):
    thing = weightless.spawn(shape={"box": (25, 14)}, sprite={"color": "white"})
    for _ in range(budget.EXACT_DRAWS + 5 + more_frames):
        weightless.component(thing, Transform).angle += 5
        picture(weightless, window)
    for _ in range(30):
        last = picture(weightless, window)
    assert np.array_equal(last, exact_picture(weightless))


@pytest.mark.parametrize("as_shards", [True, False])
def test_drawing_thousands_that_move_does_not_set_the_collector_off(weightless, as_shards):
    weightless.particles.enabled = False
    image, screen = pygame.Surface((24, 24)), pygame.Surface((900, 900))
    rubble = {} if as_shards else {"shards": 0}
    weightless.settings.max_pieces = 5000
    for n in range(144):
        weightless.burst(image, (n % 12 * 70 + 50, n // 12 * 70 + 50), 10, rubble=rubble)
    for _ in range(3):
        weightless.step()
        weightless.draw(screen)
    weightless.step()
    gc.collect()
    before = gc.get_stats()
    weightless.draw(screen)
    assert gc.get_stats() == before
    assert weightless.shards.count + weightless.physics.body_count > 1500
