"""What large art costs follows what is looked at."""

import random
import tracemalloc

import numpy as np
import pygame
import pytest
from props import block

from shardkit import Camera


def test_a_crater_after_the_closest_zoom_visits_only_the_tiles_that_were_made(weightless):
    """There are 10^13 others, so that visiting them would never end."""
    block(weightless, (0, 0), (2000, 2000), chunks=30, anchor="bottom")
    screen, camera = pygame.Surface((64, 48)), Camera((3, 3), zoom=500_000)
    weightless.draw(screen, camera)
    assert screen.get_at((9, 9)) != (0, 0, 0)
    weightless.destruction.carve((0, 0), 400)
    weightless.step()
    screen.fill("black")
    weightless.draw(screen, camera)
    assert screen.get_at((9, 9)) == (0, 0, 0)


def test_a_group_cuts_only_the_pictures_of_large_terrain_that_the_host_looks_at(weightless):
    block(weightless, (0, 0), (16_000, 4000), material="dirt", chunks=60, anchor="bottom")
    weightless.particles.enabled, group = False, pygame.sprite.Group()
    tracemalloc.start()
    weightless.fill_group(group)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5e6
    view = pygame.Rect(-300, -2100, 600, 400)
    for _ in range(2):
        theirs, ours = pygame.Surface(view.size), pygame.Surface(view.size)
        for sprite in group:
            if sprite.rect.colliderect(view):
                theirs.blit(sprite.image, sprite.rect.move(-view.x, -view.y))
        weightless.draw(ours, Camera(view.center))
        assert pygame.image.tobytes(theirs, "RGB") == pygame.image.tobytes(ours, "RGB")
        weightless.destruction.carve((190, -2000), 80)
        weightless.step()


@pytest.mark.parametrize("seed", range(8))
def test_art_that_has_been_patched_is_the_art_that_a_load_paints(weightless, seed):
    def picture():
        weightless.draw(screen := pygame.Surface((500, 360), depth=32), camera)
        return pygame.surfarray.array3d(screen)

    chance, damage = random.Random(seed), weightless.destruction
    camera = Camera((0, 0), zoom=chance.choice((1, 1, 0.7, 1.3)))
    image = pygame.Surface((420, 300), pygame.SRCALPHA)
    pygame.draw.ellipse(image, "tan", image.get_rect())
    looks = {"sprite": {"image": image}} if seed % 3 == 2 else {"shape": {"box": (420, 300)}}
    fields = {"material": ("stone", "dirt")[seed % 2], "chunks": 90, "anchor": "bottom"}
    weightless.spawn(destructible=fields | {"islands": "stay"}, **looks)
    weightless.particles.enabled = False
    for _ in range(12):
        picture()
        point = chance.uniform(-200, 200), chance.uniform(-140, 100)
        if chance.random() < 0.5:
            damage.carve(point, chance.uniform(5, 40))
        else:
            damage.explode(point, 50, damage=0.15)  # which only cracks it
        weightless.step()
    patched = picture()
    weightless.restore(weightless.snapshot())
    assert np.count_nonzero(patched != picture()) == 0


def test_a_piece_fades_without_the_others_that_share_its_picture(weightless):
    weightless.particles.enabled = False
    for x, rubble in (50, {"lifetime": 0.5, "fade": 0.5}), (150, {}):
        weightless.destruction.shatter(block(weightless, (x, 50), chunks=4, rubble=rubble))
    for _ in range(20):
        weightless.step()
        weightless.draw(screen := pygame.Surface((200, 100), pygame.SRCALPHA))
    assert screen.get_at((45, 45)).a < 128
    assert screen.get_at((145, 45)).a == 255


def test_an_image_far_larger_than_its_shape_costs_only_what_is_in_view(weightless):
    (image := pygame.Surface((40, 40))).fill("red")
    weightless.spawn(
        sprite={"image": image, "scale": 1e4}, shape={"box": (30, 30)}, destructible={}
    )
    weightless.draw(screen := pygame.Surface((100, 100), depth=32), Camera((0, 0)))
    assert screen.get_at((5, 5)) == pygame.Color("red")
