"""A game's own Sprites, Groups and walls, and Pygame Zero's Actors, are taken as they are."""

import random

import numpy as np
import pygame
import pytest
import shapely
from props import block, heard

import shardkit as sk
from shardkit import SceneError, ShardkitError

RED = 255, 0, 0, 255


def enemy(kind):
    """Returns a Sprite that its Group draws as a red square at (100, 100), 32 px wide."""
    sprite = pygame.sprite.DirtySprite()
    sprite.image = pygame.Surface((96 if kind == "sheet" else 32, 32))
    sprite.image.fill("blue")
    sprite.image.fill(RED, (32 if kind == "sheet" else 0, 0, 32, 32))
    sprite.rect = pygame.Rect(100, 100, *{"small": (11, 20), "large": (45, 40)}.get(kind, (32, 32)))
    if kind == "sheet":
        sprite.source_rect = pygame.Rect(32, 0, 32, 32)
    if kind == "blinking":
        sprite.image.set_alpha(0)
    return sprite


def drawn(engine):
    screen = pygame.Surface((300, 300), pygame.SRCALPHA)
    engine.particles.enabled = False
    engine.draw(screen)
    return screen


def assert_is_the_square(screen):
    assert screen.get_bounding_rect() == pytest.approx((100, 100, 32, 32), abs=2)
    red, green, blue, _ = pygame.transform.average_color(screen, (102, 102, 28, 28))
    assert red > 170
    assert green + blue < 10


KINDS = ["plain", "sheet", "small", "large", "blinking"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("shards", [0, float("inf")])
def test_what_bursts_is_what_its_group_drew(weightless, kind, shards):
    weightless.particles.enabled = False
    weightless.burst(enemy(kind), speed=0, rubble={"shards": shards})
    assert_is_the_square(drawn(weightless))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("shards", [0, 1e9])
def test_what_is_handed_over_is_what_its_group_last_drew(weightless, kind, shards):
    weightless.particles.enabled = False
    sprite = enemy(kind)
    flash = sprite.image.copy()
    sprite.image.fill("green")
    entity = weightless.follow(sprite, destructible={"rubble": {"shards": shards}})
    weightless.step()
    pygame.surfarray.blit_array(sprite.image, pygame.surfarray.array3d(flash))
    weightless.destruction.shatter(entity)
    weightless.step()
    assert_is_the_square(drawn(weightless))


@pytest.mark.parametrize("size", [(0, 0), (9, 9)])
@pytest.mark.parametrize("shards", [0, float("inf")])
def test_a_picture_with_nothing_in_it_bursts_into_nothing(engine, size, shards):
    destroyed = heard(engine, sk.DestroyedEvent)
    engine.burst(pygame.Surface(size, pygame.SRCALPHA), (5, 5), rubble={"shards": shards})
    engine.step()
    assert (engine.shards.count, len(engine.entities()), len(destroyed)) == (0, 0, 1)


@pytest.mark.parametrize("shards", [0, float("inf")])
def test_a_burst_takes_a_velocity_and_a_layer(weightless, shards):
    group = pygame.sprite.LayeredUpdates()
    weightless.fill_group(group)
    weightless.burst(
        enemy("plain"), speed=5, velocity=(120, -60), layer=7, rubble={"shards": shards}
    )
    weightless.step(30)
    assert group.layers() == [7]
    assert np.mean([sprite.rect.center for sprite in group], axis=0) == pytest.approx(
        (176, 86), abs=4
    )


def test_a_group_gets_the_games_own_class_at_once_and_moves_in_every_frame(weightless):
    class Thing(pygame.sprite.Sprite):
        def __init__(self):
            super().__init__()
            self.depth = 3

    group = pygame.sprite.Group()
    weightless.fill_group(group, sprite_class=Thing)
    weightless.spawn(shape={"circle": 5}, body={"velocity": (288, 0)})
    weightless.update(1 / 60)
    (ball,) = group
    places = []
    for _ in range(30):
        weightless.update(1 / 144)
        places.append(ball.rect.x)
    assert set(np.diff(places)) == {2}
    weightless.burst(enemy("plain"))
    assert len(group) == 13
    assert all(type(sprite) is Thing and sprite.depth == 3 for sprite in group)


def test_a_sprite_class_that_needs_arguments_is_refused(engine):
    with pytest.raises(ShardkitError, match="no arguments"):
        engine.fill_group(pygame.sprite.Group(), sprite_class=lambda position: None)


@pytest.mark.parametrize("seed", range(8))
def test_walls_cover_just_the_rects_that_are_left(engine, seed):
    rng = random.Random(seed)
    if seed % 2:
        cells = rng.choices([(x, y) for x in range(9) for y in range(7)], k=70)
        rects = [pygame.Rect(5 + x * 16, y * 16 - 40, 16, 16) for x, y in cells]
    else:
        rects = [
            pygame.Rect(*rng.choices(range(99), k=2), *rng.choices(range(1, 50), k=2))
            for _ in range(20)
        ]
    walls = engine.add_walls(rects)
    while rects:
        engine.remove_wall(walls, rects.pop(rng.randrange(len(rects))))
        if len(rects) == 10:
            engine.restore(engine.snapshot())
        parts = shapely.union_all(list(map(shapely.Polygon, engine.physics.collider(walls).parts)))
        left = shapely.union_all([shapely.box(*rect.topleft, *rect.bottomright) for rect in rects])
        assert parts.symmetric_difference(left).area < 1e-6


def test_what_stood_on_a_wall_falls_when_that_is_removed(engine):
    rects = [pygame.Rect(x, 0, 40, 40) for x in range(0, 400, 40)]
    walls = engine.add_walls(rects)
    hut = block(engine, (60, -10), (20, 20), anchor="bottom")
    crate = engine.spawn(transform={"position": (220, -10)}, shape={"box": (20, 20)}, body={})
    engine.step(120)
    for rect in (rects[1], rects[5]):
        engine.remove_wall(walls, rect)
    engine.step(40)
    assert min(engine.physics.middle(thing).y for thing in (hut, crate)) > 50
    with pytest.raises(SceneError, match=r"no wall of 40x40 at \(40, 0\)"):
        engine.remove_wall(walls, rects[1])


def test_pygame_zeros_actors_and_screen_are_taken_as_they_are(weightless, tmp_path):
    actor, loaders, screen = (
        pytest.importorskip(f"pgzero.{name}") for name in ("actor", "loaders", "screen")
    )
    (tmp_path / "images").mkdir()
    pygame.image.save(enemy("plain").image, tmp_path / "images" / "alien.png")
    pygame.display.set_mode((10, 10))
    loaders.set_root(str(tmp_path))
    alien, wall, hero = (actor.Actor("alien", topleft=(x, 100)) for x in (100, 400, 300))

    walls = weightless.add_walls([wall])
    assert weightless.physics.move_rect(hero, (500, 0)).rect.right == 400
    weightless.remove_wall(walls, wall)
    followed = weightless.follow(hero, destructible={})
    hero.x += 50
    weightless.step()
    assert weightless.physics.middle(followed) == pytest.approx(hero.center)
    weightless.particles.enabled = False
    weightless.burst(alien, speed=0)
    canvas = screen.Screen(pygame.Surface((300, 300), pygame.SRCALPHA))
    weightless.draw(canvas)
    assert_is_the_square(canvas.surface)
