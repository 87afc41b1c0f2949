"""After a restore, entities keep to the game's Sprites, Rects and frames again."""

import gc
import warnings
import weakref

import pygame
import pymunk
import pytest
from props import heard

import shardkit as sk

FADING = {"material": "glass", "rubble": {"lifetime": 0.1, "fade": 0}}


def enemy_at(center, *groups):
    enemy = pygame.sprite.Sprite(*groups)
    enemy.image = pygame.Surface((32, 32))
    enemy.rect = enemy.image.get_rect(center=center)
    return enemy


def boxed_body():
    body = pymunk.Body(1, 100)
    body.box = pymunk.Poly.create_box(body, (32, 32))
    return body


def position(engine, entity):
    return engine.component(entity, sk.Transform).position


def way_back(engine, way, folder):
    """Gives a function that returns the engine to the present moment."""
    if way == "rewind":
        timeline = engine.keep_keyframes()
        engine.step()
        return lambda: timeline.seek(1)
    if way == "file":
        engine.save(folder / "start", sync=True)
    start = folder / "start" if way == "file" else engine.snapshot()
    return lambda: engine.restore(start)


@pytest.mark.parametrize("way", ["snapshot", "file", "rewind"])
@pytest.mark.parametrize("fate", ["broken", "faded", "carved away", "killed", "despawned"])
def test_a_sprite_is_followed_again_whatever_became_of_it(weightless, tmp_path, way, fate):
    engine, group = weightless, pygame.sprite.Group()
    enemy = enemy_at((100, 100), group)
    entity = engine.follow(enemy, destructible=FADING)
    go_back = way_back(engine, way, tmp_path)
    fates = {
        "carved away": lambda: engine.destruction.carve(enemy.rect.center, 50),
        "killed": enemy.kill,
        "despawned": lambda: engine.despawn(entity),
    }
    for x in (300, 500):
        fates.get(fate, lambda: engine.destruction.shatter(entity))()
        engine.step(2 if fate == "broken" else 20)
        assert engine.exists(entity) == (fate == "broken")
        assert enemy.alive() == (fate == "despawned")
        go_back()
        engine.follow(pygame.Rect(0, 0, 5, 5))  # which must not take it for killed already
        group.add(enemy)
        enemy.rect.centerx = x
        engine.step()
        assert position(engine, entity) == (x, 100)


class Slotted:
    __slots__ = ("rect",)


@pytest.mark.parametrize("is_wrapped", [False, True])
@pytest.mark.parametrize("level_ends", [False, True])
def test_a_rect_is_followed_again(weightless, is_wrapped, level_ends):
    thing = rect = pygame.Rect(0, 0, 20, 20)
    if is_wrapped:
        thing = Slotted()
        thing.rect = rect
    entity, start = weightless.follow(thing), weightless.snapshot()
    weightless.clear() if level_ends and not is_wrapped else weightless.despawn(entity)
    weightless.step(2)
    weightless.restore(start)
    rect.center = 70, 90
    weightless.step()
    assert position(weightless, entity) == (70, 90)


def test_an_id_that_was_given_out_twice_follows_the_sprite_of_each_snapshot(weightless):
    empty, snapshots = weightless.snapshot(), {}
    enemies = [enemy_at((x, 0)) for x in (100, 200)]
    for enemy in enemies:
        weightless.restore(empty)
        entity = weightless.follow(enemy)
        snapshots[enemy] = weightless.snapshot()
    for enemy in enemies:
        weightless.restore(snapshots[enemy])
        enemy.rect.y += 50
        weightless.step()
        assert position(weightless, entity) == enemy.rect.center


@pytest.mark.parametrize("fate", ["faded", "despawned", "level built again"])
def test_an_adopted_body_gets_its_frames_from_the_game_again(weightless, fate):
    engine, frame = weightless, pygame.Surface((32, 32))
    entity = engine.adopt(boxed_body(), lambda: frame, **FADING)
    start = engine.snapshot()
    if fate == "level built again":
        engine.clear()
        engine.adopt(boxed_body(), lambda: frame, **FADING)
    else:
        engine.despawn(entity) if fate == "despawned" else engine.destruction.shatter(entity)
    engine.step(20)
    engine.restore(start)
    engine.step()
    assert not engine.component(entity, sk.Sprite).visible
    frame.fill("blue")
    handed = heard(engine, sk.HandedOverEvent)
    engine.destruction.shatter(entity)
    engine.step()
    assert handed == [sk.HandedOverEvent(entity, None)]
    assert engine.component(entity, sk.Sprite).image.rgba[9, 9].tolist() == [0, 0, 255, 255]


def test_a_dead_sprite_is_freed_and_its_restored_entity_goes_with_a_warning(weightless):
    enemy = enemy_at((0, 0), pygame.sprite.Group())
    entity, start = weightless.follow(enemy, destructible={}), weightless.snapshot()
    enemy.kill()
    weightless.step(2)
    reference = weakref.ref(enemy)
    del enemy
    gc.collect()
    assert reference() is None
    weightless.restore(start)
    with pytest.warns(RuntimeWarning, match="no longer exists"):
        weightless.step()
    assert not weightless.exists(entity)


def test_what_only_the_engine_holds_is_still_followed_after_a_restore(weightless):
    entity = weightless.follow(enemy_at((0, 0)))
    for _ in range(2):
        weightless.restore(weightless.snapshot())
    weightless.step()
    assert weightless.exists(entity)


@pytest.mark.parametrize("lists_things", [True, False])
def test_another_engine_goes_by_ids_and_keeps_no_unseen_body(weightless, lists_things):
    """A checkpoint of release 0.2.0 does not list the followed entities."""
    first, second = (weightless.follow(pygame.Rect(x, 0, 20, 20)) for x in (0, 50))
    saved = weightless.snapshot()
    if not lists_things:
        del saved.data["unhashed"]["shardkit_stand_ins"]
    other, rect = sk.Engine(), pygame.Rect(300, 0, 20, 20)
    other.follow(rect)
    other.restore(saved)
    assert other.state_hash() == saved.digest()
    with pytest.warns(RuntimeWarning, match="no longer exists"):
        other.step()
    assert position(other, first) == rect.center
    assert not other.exists(second)


def test_an_engine_that_has_no_frames_for_an_adopted_body_draws_it(weightless):
    entity = weightless.adopt(boxed_body(), lambda: pygame.Surface((32, 32)))
    other = sk.Engine()
    other.restore(weightless.snapshot())
    other.step()
    assert other.component(entity, sk.Sprite).visible


def test_a_follower_that_the_game_moves_itself_outlasts_a_restore(weightless):
    keys = {"shape": {"box": (9, 9)}, "body": {"type": "kinematic"}, "sprite": {"visible": False}}
    entity = weightless.spawn(follower={}, **keys)
    weightless.restore(weightless.snapshot())
    with warnings.catch_warnings(action="error"):
        weightless.step()
    assert weightless.exists(entity)


def test_a_recording_repeats_a_restore_with_sprites_that_came_back_or_did_not(tmp_path):
    engine, group = sk.Engine(), pygame.sprite.Group()
    kept = enemy_at((0, 0), group)
    with engine.record(tmp_path / "run"):
        engine.follow(kept)
        engine.follow(enemy_at((90, 0), group))
        start = engine.snapshot()
        group.empty()
        engine.step(3)
        engine.restore(start)
        group.add(kept)
        kept.rect.x += 30
        with pytest.warns(RuntimeWarning):
            engine.step(3)
    assert len(engine.entities()) == 1
    assert sk.Replay(tmp_path / "run").verify() is None
