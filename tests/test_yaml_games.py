"""The games that have no Python, played through pygame's events alone."""

import math
from pathlib import Path

import pygame
import pytest
from props import heard

import shardkit as sk
from shardkit.cli import main

FOLDER = Path(__file__).parent.parent / "examples"
ASTEROIDS = FOLDER / "asteroids" / "game.yaml"
SLINGSHOT = FOLDER / "slingshot_game" / "game.yaml"
PLATFORMER = FOLDER / "tiled_platformer" / "game.yaml"


def send(engine, kind, **fields):
    engine.process_event(pygame.event.Event(kind, **fields))


def shows(engine, words):
    return any(words in text.words for _, text in engine.query(sk.Text))


def wait_for(engine, words, seconds):
    for _ in range(seconds * 10):
        if shows(engine, words):
            return True
        engine.step(6)
    return False


@pytest.mark.parametrize(("game", "scenes"), [(ASTEROIDS, 1), (SLINGSHOT, 4), (PLATFORMER, 3)])
def test_a_game_passes_the_check_with_no_warning(game, scenes, capsys, caplog, recwarn):
    assert main(["check", str(game)]) == 0
    out, err = capsys.readouterr()
    assert [": ok, " in line for line in out.splitlines()] == [True] * scenes
    assert (err, caplog.text, recwarn.list) == ("", "", [])


def keyboard(engine, turn=0, fire=False, thrust=False):
    keys = {
        pygame.K_LEFT: turn < 0,
        pygame.K_RIGHT: turn > 0,
        pygame.K_SPACE: fire,
        pygame.K_UP: thrust,
    }
    for key, is_down in keys.items():
        send(engine, pygame.KEYDOWN if is_down else pygame.KEYUP, key=key)


def joystick(engine, turn=0, fire=False, thrust=False):
    send(engine, pygame.JOYAXISMOTION, instance_id=0, axis=0, value=turn)
    for button, is_down in enumerate((fire, thrust)):
        kind = pygame.JOYBUTTONDOWN if is_down else pygame.JOYBUTTONUP
        send(engine, kind, instance_id=0, button=button)


def bearing(engine, ship):
    """How far the ship must turn for a shot to meet the nearest rock."""
    middle = engine.physics.middle
    rock = min(engine.tagged("rock"), key=lambda each: (middle(each) - middle(ship)).length)
    way = middle(rock) - middle(ship)
    drift = engine.get(f"{rock}/body.velocity") - engine.get(f"{ship}/body.velocity")
    way += drift * (way.length / 620)
    angle = math.degrees(math.atan2(way.y, way.x)) - engine.get(f"{ship}/transform.angle")
    return (angle + 180) % 360 - 180


@pytest.mark.slow
def test_a_pilot_who_aims_splits_every_rock_and_clears_the_sector(caplog):
    engine = sk.Engine.from_file(ASTEROIDS)
    rocks, splits = engine.tagged("rock"), heard(engine, sk.SplitEvent)
    while engine.get("match.outcome") == "playing":
        assert engine.tick < 60 * 180
        if (ships := engine.tagged("ship")) and engine.tagged("rock"):
            off = bearing(engine, ships[0])
            keyboard(engine, turn=(off > 3) - (off < -3), fire=abs(off) < 8)
        engine.step()
    assert wait_for(engine, "SECTOR CLEAR", 1)
    assert {split.source for split in splits} >= set(rocks)
    assert (engine.tagged("rock"), engine.get("points/text.value") > 1000) == ([], True)
    assert not caplog.text


@pytest.mark.parametrize("hold", [keyboard, joystick])
def test_the_ship_thrusts_and_fires(hold):
    engine = sk.Engine.from_file(ASTEROIDS)
    engine.step(10)
    hold(engine, fire=True, thrust=True)
    engine.step(40)
    assert engine.physics.middle(engine.tagged("ship")[0]).y < 320
    assert engine.get("score.value") > 0


def test_a_pilot_who_does_nothing_clears_nothing():
    engine = sk.Engine.from_file(ASTEROIDS)
    assert not wait_for(engine, "SECTOR CLEAR", 15)
    assert engine.get("score.value") == 0


@pytest.mark.slow
def test_a_pilot_who_rams_the_rocks_loses_three_ships_and_may_start_again():
    engine, seen = sk.Engine.from_file(ASTEROIDS), set()
    while not shows(engine, "GAME OVER"):
        assert engine.tick < 60 * 90
        for ship in engine.tagged("ship"):
            seen.add(ship)
            off = bearing(engine, ship)
            joystick(engine, turn=(off > 5) - (off < -5), thrust=abs(off) < 30)
        engine.step(2)
    engine.step(200)
    assert (len(seen), engine.get("lives.value"), engine.tagged("ship")) == (3, 0, [])
    assert not shows(engine, "SECTOR CLEAR")
    send(engine, pygame.JOYBUTTONDOWN, instance_id=0, button=7)
    engine.step(3)
    assert (engine.get("lives.value"), shows(engine, "GAME OVER")) == (3, False)


def shoot(engine, pull, angle):
    """Pulls back, for a shot so many degrees upward. The screen is half the world's size."""
    engine.draw(pygame.Surface((640, 360)))
    hand = (engine.get("sling/transform.position") - sk.Vec2(pull, 0).rotated(-angle)) / 2
    pos = round(hand.x), round(hand.y)
    send(engine, pygame.MOUSEMOTION, pos=pos, rel=(0, 0), buttons=(0, 0, 0))
    for kind in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
        send(engine, kind, pos=pos, button=1)
        engine.step(3)


def first_level():
    engine = sk.Engine.from_file(SLINGSHOT)
    engine.step(30)
    assert shows(engine, "GOBLIN SLING")
    shoot(engine, 0, 0)
    assert wait_for(engine, "1. ", 1)
    return engine


def clear(engine, shots):
    """Returns the score that is shown once the level is won."""
    for shot in shots:
        shoot(engine, *shot)
        if wait_for(engine, "Cleared", 4):
            engine.step(2)
            return engine.get("level/points/text.value")
    pytest.fail(f"{engine.get('match.targets')} goblins are left")


SHOTS = [
    [(130, 10), (110, 28), (130, 12)],
    [(110, 40), (130, 15), (110, 22)],
    [(130, 27), (130, 65), (110, 15)],
]


@pytest.mark.slow
def test_good_shots_win_three_levels_with_one_score_and_reach_the_ending(caplog):
    engine, score = first_level(), 0
    for shots, after in zip(SHOTS, ("2. ", "3. ", "The valley is free"), strict=True):
        before, score = score, clear(engine, shots)
        assert wait_for(engine, after, 3)
        assert engine.get("score.value") == score >= before + 2000
    engine.step(30)
    shoot(engine, 0, 0)
    assert wait_for(engine, "GOBLIN SLING", 1)
    shoot(engine, 0, 0)
    assert (shows(engine, "1. "), engine.get("score.value"), caplog.text) == (True, 0, "")


def test_three_misses_restart_the_level_with_the_score_that_it_began_with():
    engine = first_level()
    score = clear(engine, SHOTS[0])
    assert wait_for(engine, "2. ", 3)
    for left in (2, 1, 0, 0):
        shoot(engine, 60, 150)
        engine.step(40)
        assert engine.get("level/stones/text.value") == left
    assert wait_for(engine, "Out of stones", 7)
    engine.step(130)
    assert (shows(engine, "2. "), shows(engine, "Out of stones")) == (True, False)
    assert engine.get("level/stones/text.value") == 3
    assert engine.get("level/points/text.value") == score


@pytest.mark.parametrize(("level", "goblins"), [(1, 2), (2, 3), (3, 4)])
def test_a_level_that_is_left_alone_stands(level, goblins):
    engine = sk.Engine.from_file(SLINGSHOT.with_name(f"level_{level}.yaml"))
    engine.step(600)
    assert (engine.get("match.targets"), engine.get("match.score")) == (goblins, 0)


class Runner:
    """Plays the platformer with the keys. Places are in tiles, from the map's top left corner."""

    def __init__(self, scene=PLATFORMER):
        self.engine = sk.Engine.from_file(scene)
        self.until(self.stands)

    def place(self, name="hero"):
        return self.engine.physics.middle(self.engine.tagged(name)[0]) / 16

    def stands(self):
        return self.engine.get(f"{self.engine.tagged('hero')[0]}/player/legs.grounded")

    def until(self, done, *keys):
        for key in keys:
            send(self.engine, pygame.KEYDOWN, key=key)
        deadline = 600
        while not done():
            assert (deadline := deadline - 1), f"stuck at {self.place()}"
            self.engine.step()
        for key in keys:
            send(self.engine, pygame.KEYUP, key=key)

    def hold(self, ticks, *keys):
        left = iter(range(ticks, -1, -1))
        self.until(lambda: not next(left), *keys)

    def run(self, x, *keys):
        way = 1 if x > self.place().x else -1
        arrow = pygame.K_RIGHT if way > 0 else pygame.K_LEFT
        self.until(lambda: (x - self.place().x) * way < 0.2, arrow, *keys)

    def jump(self, x=None):
        self.hold(3, pygame.K_UP) if x is None else self.run(x, pygame.K_UP)
        self.until(self.stands)

    def ride(self, aboard, there):
        """Waits for the lift to come back, steps on at `aboard`, and waits until it is `there`."""
        self.until(
            lambda: self.engine.get(f"{self.engine.tagged('lift')[0]}/mover.offset").length < 1
        )
        self.run(aboard)
        self.until(lambda: there(self.place()))

    def meadow(self, fetch_key=True):
        """Goes as far as the door."""
        self.run(11)
        self.jump(14)
        self.run(20.5)
        if fetch_key:
            for _ in range(3):
                self.jump()
        self.run(27)
        self.run(34, pygame.K_SPACE)
        self.ride(37.5, lambda at: at.y < 6.6)
        self.run(47)

    def castle(self):
        self.run(6.6)
        self.jump(9.6)
        self.run(11.3)
        self.ride(13.5, lambda at: at.x > 22)
        self.run(29)
        self.jump(32)
        self.run(35.8)
        for _ in range(3):
            self.jump()
        self.run(26.7, pygame.K_SPACE)
        self.run(38.5)
        self.until(self.stands)
        self.run(42)
        self.until(self.stands)
        self.until(lambda: shows(self.engine, "The gold is yours"), pygame.K_RIGHT)


@pytest.mark.slow
def test_a_runner_wins_both_maps_with_keys_lifts_and_a_gun_and_keeps_his_coins(caplog):
    runner = Runner()
    engine, broken = runner.engine, heard(runner.engine, sk.TileBrokenEvent)
    runner.meadow()
    assert engine.get("key.value")
    assert {tile.column for tile in broken} == {0, 1}
    runner.run(53)
    coins = engine.get("coins.value")
    runner.until(lambda: not engine.get("key.value"), pygame.K_RIGHT)
    runner.hold(5)
    assert engine.get("purse/text.value") == coins > 0
    runner.castle()
    runner.hold(5)
    assert (engine.get("title/text.value") > coins, engine.get("lives.value")) == (True, 3)
    runner.hold(3, pygame.K_RETURN)
    assert (shows(engine, "CASTLE GOLD"), engine.get("coins.value"), caplog.text) == (True, 0, "")


def test_the_door_stays_shut_without_the_key_even_under_fire():
    runner = Runner()
    runner.meadow(fetch_key=False)
    runner.hold(120, pygame.K_RIGHT, pygame.K_SPACE, pygame.K_UP)
    assert not runner.engine.get("key.value")
    assert 47 < runner.place().x < runner.place("door").x


def test_spikes_take_a_life_and_send_the_hero_to_the_last_flag_until_the_game_is_over(caplog):
    runner = Runner()
    engine = runner.engine
    runner.until(lambda: engine.get("lives.value") == 2, pygame.K_RIGHT)
    runner.hold(70)
    assert runner.place().x == pytest.approx(2.5, abs=0.1)
    runner.run(11)
    runner.jump(14)
    runner.run(28)
    runner.until(lambda: engine.get("lives.value") == 1, pygame.K_LEFT)
    runner.hold(70)
    assert runner.place().x == pytest.approx(26.5, abs=0.1)
    runner.until(lambda: shows(engine, "GAME OVER"), pygame.K_LEFT)
    send(engine, pygame.JOYBUTTONDOWN, instance_id=0, button=7)
    engine.step(3)
    assert (engine.get("lives.value"), shows(engine, "GAME OVER"), caplog.text) == (3, False, "")


def test_a_joystick_runs_jumps_and_shoots():
    runner = Runner()
    start, shots = runner.place(), len(list(runner.engine.query(sk.Projectile)))
    joystick(runner.engine, turn=1, fire=True, thrust=True)
    runner.hold(20)
    assert runner.place().x > start.x + 1
    assert runner.place().y < start.y - 2
    assert len(list(runner.engine.query(sk.Projectile))) > shots
