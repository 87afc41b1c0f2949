import pygame
import pytest

from benchmarks.player import Player
from shardkit import Piece
from shardkit.demo.levels import LEVELS


@pytest.fixture
def play(game):
    player = Player(game)

    def play(*scripts):
        for script in scripts:
            for _ in script(player):
                game.frame(1 / 60)
        return player.mission

    return play


def opening(level):
    def script(player):
        yield from player.tap(pygame.K_1 + list(LEVELS).index(level))
        yield from player.tap(pygame.K_RETURN)

    return script


def setting_off(player):
    yield from player.tap(pygame.K_SPACE)
    yield from player.wait(30, player.is_over)


@pytest.mark.slow
def test_a_bare_deck_snaps_under_the_convoy_and_is_kept_for_the_next_try(play):
    mission = play(opening("ravine"), lambda p: p.lay((0, 0), (2, 0), (4, 0), (6, 0)))
    plan = mission.plan
    assert (len(plan), mission.engine.get("planks.value")) == (3, 11)
    play(lambda p: p.wait(1))
    assert mission.engine.get("load.value") > 0.1
    play(setting_off)
    assert (mission.match.outcome, mission.engine.destruction.splits > 0) == ("lost", True)
    play(lambda p: p.tap(pygame.K_RETURN))
    assert (mission.match.outcome, mission.plan) == ("playing", plan)
    assert len([*mission.engine.query(Piece)]) == 3


def test_a_plank_is_refused_in_the_air_or_too_long_and_can_be_taken_back(play):
    mission = play(
        opening("ravine"), lambda p: p.lay((2, 0), (3, 0)), lambda p: p.lay((0, 0), (3, 0))
    )
    assert mission.plan == []
    play(lambda p: p.lay((0, 0), (1, 0), (0, 2)), lambda p: p.tap(pygame.K_F5))
    both = mission.plan
    play(lambda p: p.fire((465, 385), pygame.BUTTON_RIGHT, 0))
    assert (mission.plan, mission.engine.get("planks.value")) == (both[1:], 13)
    play(lambda p: p.tap(pygame.K_F9))
    assert (mission.plan, mission.engine.get("planks.value")) == (both, 12)


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("place", [(775, 590), (825, 590), (500, 300)])
def test_a_chimney_that_hits_a_house_or_still_stands_is_a_loss(play, place):
    mission = play(opening("chimney"), lambda p: p.fire(place), setting_off)
    assert (mission.match.outcome, mission.match.score) == ("lost", 0)


def test_a_right_click_takes_the_charges_back(play):
    mission = play(opening("chimney"), lambda p: p.fire((775, 590)))
    assert mission.engine.get("charges.value") == 2
    play(lambda p: p.fire((300, 300), pygame.BUTTON_RIGHT))
    assert mission.engine.get("charges.value") == 3
