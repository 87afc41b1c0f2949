"""What large art costs follows what is looked at."""

import tracemalloc

import pygame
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
