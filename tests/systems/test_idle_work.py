"""A tick leaves out the systems, animations and hooks that have nothing to do."""

import copy
import random
from dataclasses import dataclass
from unittest import mock

import pygame
import pytest

import shardkit as sk
from shardkit.systems.animation import plugin as animation_module

CLIPS = {
    "slow": {"frames": [0, 1, 2, 3], "rate": 2},
    "uneven": {"frames": [{"number": 3, "seconds": 0.05}, 1], "rate": 7},
    "once": {"frames": [2, 0], "rate": 12, "loop": False},
}


@dataclass
class Rot:
    amount: float = 0.0


def coin(engine):
    sprite = {"image": pygame.Surface((40, 10))}
    return engine.spawn(sprite=sprite, animation={"size": (10, 10), "clips": CLIPS})


def test_a_system_runs_only_while_an_entity_has_what_it_needs(engine):
    ticks = []
    engine.add_system(lambda app, _: ticks.append(app.tick), needs=Rot)
    entity = engine.spawn()
    engine.step()
    engine.add_component(entity, Rot())
    engine.step(2)
    engine.despawn(entity)
    engine.step()
    assert ticks == [1, 2]
    with pytest.raises(sk.ShardkitError, match="needs"):
        engine.add_system(print, needs="rot")


def test_an_animation_is_not_looked_at_between_its_frames(engine):
    for _ in range(20):
        coin(engine)
    engine.step()
    with mock.patch.object(animation_module, "_region_of") as look:
        engine.step(25)
    assert not look.called


@pytest.mark.parametrize("seed", range(4))
def test_a_sprite_always_shows_the_frame_of_its_animations_time(engine, seed):
    chance = random.Random(seed)
    coins = [coin(engine) for _ in range(10)]
    for _ in range(150):
        entity = chance.choice(coins)
        animation = engine.component(entity, sk.Animation)
        action = chance.randrange(20)
        if action == 0:
            animation.clip = chance.choice(list(CLIPS))
        elif action == 1:
            engine.set(f"{engine.path(entity)}/animation.speed", chance.choice((0, 0.5, 3)))
        elif action == 2:
            animation.seconds = chance.uniform(0, 5)
        elif action == 3:
            engine.component(entity, sk.Sprite).region = (1, 1, 2, 2)
        elif action == 4:
            engine.restore(engine.snapshot())
        elif action == 5:
            engine.despawn(entity)
            coins[coins.index(entity)] = coin(engine)
        before = {entity: copy.copy(playing) for entity, playing in engine.query(sk.Animation)}
        engine.step()
        for entity, playing, sprite in engine.query(sk.Animation, sk.Sprite):
            was = before[entity]
            is_same_clip = playing.playing == was.playing
            assert playing.playing == (playing.clip or "slow")
            assert playing.seconds == pytest.approx((was.seconds + was.speed / 60) * is_same_clip)
            frame, is_over = playing.clips[playing.playing].frame_at(playing.seconds)
            assert (sprite.region, playing.ended) == ((frame.number * 10, 0, 10, 10), is_over)


def test_a_velocity_is_assigned_without_a_copy_and_is_still_checked(engine):
    entity = engine.spawn(name="top", shape={"circle": 5}, body={})
    body = engine.component(entity, sk.Body)
    with mock.patch.object(copy, "copy") as copied:
        body.velocity = 3, 4
        body.angular_velocity = 180
    assert not copied.called
    with pytest.raises(sk.SceneError, match=r"top/body\.angular_velocity"):
        body.angular_velocity = float("nan")
    assert (body.velocity, body.angular_velocity) == ((3, 4), 180)
    assert engine.physics.body(entity).velocity == (3, 4)
    engine.despawn(entity)
    with pytest.raises(sk.SceneError, match="left its entity"):
        body.velocity = 1, 1


def test_a_hook_hears_of_a_velocity_unless_it_ignores_it(engine):
    body = engine.component(engine.spawn(shape={"circle": 5}, body={}), sk.Body)
    heard = []
    engine.watch(sk.Body, edited=lambda _, __, field: heard.append(field), ignores=["velocity"])
    body.velocity = 3, 4
    body.angular_velocity = 180
    assert heard == ["angular_velocity"]


def test_a_velocity_that_a_mover_overrules_is_still_warned_of(engine):
    lift = engine.spawn(shape={"box": (40, 8)}, mover={"path": [(0, 90)]})
    engine.component(lift, sk.Body).velocity = 50, 0
    with pytest.warns(Warning, match="under a `mover`"):
        engine.step()


def test_contacts_are_followed_only_for_an_explosive_that_a_touch_sets_off(engine):
    keg = engine.spawn(shape={"box": (20, 40)}, destructible={}, explosive={})
    engine.step()
    assert not engine.is_heard(sk.CollisionBeginEvent)
    engine.component(keg, sk.Explosive).on = ("contact",)
    engine.step()
    assert engine.is_heard(sk.CollisionBeginEvent)
    engine.despawn(keg)
    engine.step()
    assert not engine.is_heard(sk.CollisionBeginEvent)
