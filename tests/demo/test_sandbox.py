import time

import pygame
import pytest
from PIL import Image

from shardkit import Piece


@pytest.fixture
def sandbox(game, hands):
    hands.key(pygame.K_s)
    return game.screen


def test_the_brush_carves_its_own_shape_and_repair_undoes_it(sandbox, hands):
    material_at = sandbox.engine.destruction.material_at
    for key in (pygame.K_5, pygame.K_b, pygame.K_b, pygame.K_b):
        hands.key(key)
    hands.click((130, 540))
    assert [material_at(spot) for spot in ((175, 540), (130, 555))] == [None, "dirt"]
    hands.key(pygame.K_9)
    hands.click((130, 580))
    assert material_at((175, 540)) == "dirt"


def test_a_quick_drag_digs_an_unbroken_trench(sandbox, hands):
    hands.key(pygame.K_5)
    hands.drag((20, 570), (230, 570))
    assert not any(sandbox.engine.destruction.material_at((x, 570)) for x in range(20, 230, 5))


def test_fill_takes_the_chosen_material(sandbox, hands):
    for key in (pygame.K_8, pygame.K_m, pygame.K_m):
        hands.key(key)
    hands.click((130, 420))
    assert sandbox.engine.destruction.material_at((130, 415)) == "wood"


def test_two_crates_are_fused(sandbox, hands):
    hands.wait(20)
    count = len([*sandbox.engine.query(Piece)])
    hands.key(pygame.K_0)
    hands.drag((340, 602), (359, 566))
    assert len([*sandbox.engine.query(Piece)]) == count - 1


def test_a_key_shows_the_stress(sandbox, hands):
    def greens():
        screen = pygame.display.get_surface().subsurface(600, 420, 300, 200)
        return pygame.mask.from_threshold(screen, (0, 220, 40), (120, 3, 3)).count()

    assert greens() == 0
    hands.key(pygame.K_v)
    assert greens() > 500


@pytest.mark.parametrize("size", [(16, 16), (900, 500)])
def test_a_dropped_image_becomes_a_breakable_thing_and_a_brush(sandbox, hands, tmp_path, size):
    picture = pygame.Surface(size, pygame.SRCALPHA)
    pygame.draw.ellipse(picture, "red", picture.get_rect())
    pygame.image.save(picture, tmp_path / "egg.png")
    hands.send(pygame.DROPFILE, file=str(tmp_path / "egg.png"))
    hands.wait(2)
    engine = sandbox.engine
    egg = engine.entities()[-1]
    hands.click(engine.physics.middle(egg))
    assert len(engine.destruction.pieces(egg)) > 3
    for _ in range(4):
        hands.key(pygame.K_b)
    assert sandbox.brush.shape == "picture"


@pytest.mark.parametrize("name", ["notes.txt", "blank.png", "missing.png"])
def test_a_dropped_file_that_is_no_use_changes_nothing(sandbox, hands, tmp_path, name):
    (tmp_path / "notes.txt").write_text("no image")
    pygame.image.save(pygame.Surface((9, 9), pygame.SRCALPHA), tmp_path / "blank.png")
    before = sandbox.engine.entities()
    hands.send(pygame.DROPFILE, file=str(tmp_path / name))
    hands.wait(2)
    assert sandbox.engine.entities() == before


@pytest.mark.slow
def test_a_key_saves_the_last_ten_seconds_as_a_gif(sandbox, hands, data_folder):
    hands.wait(650)
    hands.click((1100, 500))
    hands.wait(30)
    hands.key(pygame.K_g)
    for _ in range(600):
        if made := list(data_folder.glob("sandbox-*.gif")):
            break
        time.sleep(0.1)
    with Image.open(made[0]) as gif:
        lengths = [gif.seek(n) or gif.info["duration"] for n in range(gif.n_frames)]
        assert (gif.size, sum(lengths), len(lengths) > 5) == ((640, 360), 10_000, True)


def test_it_lights_fires_and_pours_water_for_as_long_as_the_button_is_held(sandbox, hands):
    engine = sandbox.engine
    hands.key(pygame.K_f)
    hands.click((340, 602))
    assert engine.fire.burning(engine.entity("crates/1")) > 0
    hands.key(pygame.K_w)
    hands.drag((300, 450), (300, 450), frames=30)
    hands.wait(10)
    poured = engine.water.area
    hands.wait(10)
    assert engine.water.area == pytest.approx(poured) == pytest.approx(5000, rel=0.15)
