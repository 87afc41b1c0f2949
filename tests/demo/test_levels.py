import numpy as np
import pytest

from benchmarks.player import Player
from shardkit import Drivetrain, Engine
from shardkit.demo.levels import LEVELS, best_scores, scene_of


@pytest.mark.slow
@pytest.mark.parametrize("level", LEVELS)
def test_a_scripted_player_wins_and_the_score_is_kept(level, game):
    player = Player(game)
    for _ in player.play(level):
        game.frame(1 / 60)
    match = player.mission.match
    assert (match.outcome, best_scores()) == ("won", {level: match.score})


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("level", [*LEVELS, "sandbox"])
def test_a_level_that_is_left_alone_stands(level):
    with Engine.from_file(scene_of(level)) as engine:
        vehicles = [e for e in engine.tagged("target") if engine.search(e, Drivetrain)]
        driven = {each for vehicle in vehicles for each in engine.search(vehicle)}
        rows = [row for entity, row in engine.poses.row_of.items() if entity not in driven]
        before, entities = engine.poses.world[rows, :2], engine.entities()
        engine.step(600)
        assert (engine.destruction.splits, engine.entities()) == (0, entities)
        assert np.abs(engine.poses.world[rows, :2] - before).max() < 15


@pytest.mark.slow
def test_the_convoy_crosses_a_whole_bridge_and_that_is_a_loss():
    with Engine.from_file(scene_of("bridge")) as engine:
        engine.step(900)
        assert (engine.get("match.outcome"), engine.get("match.reason")) == ("lost", "input")
        assert engine.destruction.splits == 0
