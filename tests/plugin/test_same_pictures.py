"""A loaded game, a mirror and a replay draw what the game drew."""

import pygame
import pytest
from leniency import allows_idle_fields
from mirrors import Party
from pictures import assert_draw_alike
from showcase import SIZE, Showcase

import shardkit as sk

CAMERAS = (
    lambda: None,
    lambda: sk.Camera((160, 120)),
    lambda: sk.Camera((150.3, 140.6), zoom=1.3),
    lambda: sk.Camera((160, 160), zoom=2),
    lambda: sk.Camera((160, 120), zoom=0.6),
)


def play(folder, seed, rounds):
    """Every engine draws every tick, so that what it has cached can go stale."""
    game, screen, camera = Showcase(folder, seed), pygame.Surface(SIZE), CAMERAS[seed % 5]()
    engine, party, saves = game.engine, Party(game.engine), {}
    mirror = party.join()
    with engine.record(folder / "run", check_every=0) as recorder:
        for _ in range(rounds):
            print(engine.tick, [game.act() for _ in range(3)])
            party.exchange()
            saves[recorder.ticks] = save = folder / f"{recorder.ticks}.save"
            engine.save(save)
            with sk.Engine.from_checkpoint(save) as loaded:
                assert_draw_alike(engine, loaded, camera)
            assert_draw_alike(engine, mirror, camera)
            for _ in range(game.chance.choice((1, 2, 5, 9))):
                party.step()
                engine.draw(screen, camera)
                mirror.draw(screen, camera)
    assert_draw_alike(engine, party.join(), camera)
    with sk.Replay(folder / "run") as replay:
        for position, save in saves.items():
            while replay.position < position:
                replay.step()
                replay.engine.draw(screen, camera)
            with sk.Engine.from_checkpoint(save) as loaded:
                assert_draw_alike(loaded, replay.engine, camera)
        replay.seek(0)
        replay.seek(replay.length)
        assert_draw_alike(engine, replay.engine, camera)


@allows_idle_fields
def test_every_copy_of_a_short_game_draws_what_it_drew(tmp_path):
    play(tmp_path, 0, rounds=3)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(1, 11))
@allows_idle_fields
def test_every_copy_of_a_long_game_draws_what_it_drew(tmp_path, seed):
    play(tmp_path, seed, rounds=15)
