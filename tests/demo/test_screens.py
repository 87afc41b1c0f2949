import os
import random
import subprocess
import sys
from pathlib import Path

import pygame
import pytest
from gestures import Hands

from shardkit import Engine, HurtEvent, Joint
from shardkit.demo import play
from shardkit.demo.game import Game
from shardkit.demo.levels import scene_of
from shardkit.demo.menu import Menu

RELEASED = Path(__file__).parent.parent / "released"


@pytest.fixture
def mission(game, hands):
    hands.key(pygame.K_3)
    hands.key(pygame.K_RETURN)
    return game.screen


@pytest.fixture
def sandbox(game, hands):
    hands.key(pygame.K_s)
    return game.screen


def press(hands, screen, label):
    hands.click(screen.widgets.buttons[label][0].center)


def test_the_menu_opens_a_level_whose_briefing_costs_no_time_and_no_round(game, hands):
    hands.wait()
    press(hands, game.screen, "The Crane")
    hands.wait(10)
    engine = game.screen.engine
    assert (game.screen.level, engine.tick) == ("crane", 1)
    ammo = engine.get("tank/cannon/weapon.ammo")
    hands.click((700, 500))
    assert (engine.tick > 1, engine.get("tank/cannon/weapon.ammo")) == (True, ammo)
    hands.key(pygame.K_ESCAPE)
    assert isinstance(game.screen, Menu)


def test_pause_step_and_slow_motion(mission, hands):
    def ticks_in(frames):
        before = mission.engine.tick
        hands.wait(frames)
        return mission.engine.tick - before

    hands.key(pygame.K_p)
    paused_at = mission.engine.tick
    press(hands, mission, "step")
    assert (ticks_in(8), mission.engine.tick) == (0, paused_at + 1)
    press(hands, mission, "pause")
    assert ticks_in(8) == 8
    hands.key(pygame.K_TAB)
    assert ticks_in(8) == 2


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("way", ["load", "rewind", "restart"])
def test_a_shot_can_be_taken_back(way, mission, hands, data_folder):
    engine = mission.engine
    ammo = engine.get("tank/cannon/weapon.ammo")
    hands.key(pygame.K_F5)
    hands.click((900, 570))
    hands.wait(50)
    assert engine.destruction.splits > 0
    key = {"load": pygame.K_F9, "rewind": pygame.K_z, "restart": pygame.K_r}[way]
    hands.key(key, frames=25 if way == "rewind" else 1)
    assert (engine.destruction.splits, engine.get("tank/cannon/weapon.ammo")) == (0, ammo)
    assert [path.suffix for path in data_folder.iterdir()] == [".save"]


def test_a_damaged_quick_save_is_refused_and_the_game_goes_on(mission, hands, data_folder):
    hands.key(pygame.K_F5)
    next(data_folder.iterdir()).write_bytes(b"nonsense")
    before = mission.engine.tick
    hands.key(pygame.K_F9)
    assert mission.engine.tick == before + 2


def test_a_loss_offers_another_try(mission, hands):
    mission.engine.emit(HurtEvent(mission.tank, 1000))
    hands.wait(110)
    assert (mission.tank, mission.engine.destruction.splits > 0) == (None, True)
    assert mission.match.reason == "hero"
    press(hands, mission, "Try again")
    assert (mission.match.outcome, mission.tank is not None) == ("playing", True)


@pytest.mark.parametrize(
    ("tool", "start", "end", "victim"),
    [
        ("hit", (510, 500), (510, 500), "pane"),
        ("explode", (1100, 500), (1100, 500), "tower"),
        ("slice", (440, 480), (580, 470), "pane"),
        ("carve", (120, 450), (120, 480), "mound"),
    ],
)
def test_a_tool_damages_what_it_is_used_on(tool, start, end, victim, sandbox, hands):
    press(hands, sandbox, tool)
    hands.drag(start, end)
    assert sandbox.engine.destruction.integrity(sandbox.engine.entity(victim)) < 1


def test_a_thing_is_spawned_dragged_and_hung_up(sandbox, hands):
    engine = sandbox.engine
    press(hands, sandbox, "spawn")
    hands.click((300, 200))
    crate = engine.entities()[-1]
    press(hands, sandbox, "drag")
    hands.drag(engine.physics.middle(crate), (500, 180), frames=40)
    assert engine.physics.middle(crate) == pytest.approx((500, 180), abs=15)
    press(hands, sandbox, "join")
    hands.drag(engine.physics.middle(crate), (500, 100))
    hands.wait(60)
    assert engine.component(engine.entities()[-1], Joint).a == crate
    assert engine.physics.middle(crate).y < 230


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1, 2, 4])
def test_random_keys_and_clicks_never_crash_it(seed, game, hands, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # the inspector exports there
    rng, drawn = random.Random(seed), set()
    words = "space tab f5 f9 f1 f1 f11 return backspace"
    names = [*"adpnzr1234567890-[eybxmvfw", *words.split()]
    hands.key(ord("s7654321890"[seed]))
    for turn in range(150):
        width, height = pygame.display.get_surface().get_size()
        spots = [(rng.randrange(-9, width + 9), rng.randrange(-9, height + 9)) for _ in range(2)]
        if turn % 50 == 49:
            pygame.display.set_mode(rng.choice([(1, 1), (400, 900), (1500, 500)]), pygame.RESIZABLE)
        elif (roll := rng.random()) < 0.4:
            name = rng.choice(names)
            hands.key(pygame.key.key_code(name), rng.choice([0, pygame.KMOD_CTRL]), name[:1])
        elif roll < 0.9:
            hands.drag(*spots, button=rng.choice([1, 1, 1, 2, 3]))
        else:
            hands.send(pygame.MOUSEWHEEL, x=0, y=rng.randint(-4, 4))
        drawn.add(hash(pygame.display.get_surface().get_buffer().raw[::97]))
    assert len(drawn) > 30


@pytest.mark.slow
def test_with_no_audio_device_it_plays_until_the_window_is_closed(monkeypatch):
    monkeypatch.setenv("SDL_AUDIODRIVER", "none at all")
    mixers = []

    def flip():
        mixers.append(pygame.mixer.get_init())
        if len(mixers) == 120:  # by when the menu's tank has fired
            pygame.event.post(pygame.event.Event(pygame.QUIT))

    monkeypatch.setattr(pygame.display, "flip", flip)
    play()
    assert (set(mixers), pygame.display.get_init()) == ({None}, False)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is always a display")
def test_with_no_display_it_says_so_and_points_to_run():
    screens = ("SDL_VIDEODRIVER", "DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR")
    run = subprocess.run(
        [sys.executable, "-m", "shardkit", "demo"],
        env={name: value for name, value in os.environ.items() if name not in screens},
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert (run.returncode, "`shardkit run" in run.stderr) == (2, True)
    assert "Traceback" not in run.stderr


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("path", sorted(RELEASED.glob("*/demo_*.quicksave")), ids=lambda p: p.stem)
def test_a_released_quick_save_loads_and_plays_on(path, game, hands, data_folder):
    game.go_to(path.stem.removeprefix("demo_"))
    hands.wait()
    hands.key(pygame.K_F5)
    next(data_folder.iterdir()).write_bytes(path.read_bytes())
    hands.key(pygame.K_F9)
    engine = game.screen.engine
    shots = engine.get("tank/cannon/weapon.shots")
    assert (engine.tick > 80, engine.get("tank/mortar/weapon.shots")) == (True, 1)
    hands.wait(60)
    hands.click((800, 560))
    assert engine.get("tank/cannon/weapon.shots") == shots + 1


def test_the_menu_edits_a_copy_of_a_level_and_never_writes_over_that(game, data_folder):
    opened = []

    def edit(path):
        opened.append(path.read_text())
        path.write_text(opened[-1] + "# mine\n")

    menu = Game(edit=edit)
    hands = Hands(pygame.event.post, lambda: menu.frame(1 / 60))
    hands.wait()
    for _ in range(2):
        hands.click(menu.screen.widgets.buttons["edit dam"][0].center)
    assert opened == [scene_of("dam").read_text(), scene_of("dam").read_text() + "# mine\n"]
    Engine.from_file(data_folder / "levels" / "dam.yaml").close()
    menu.screen.close()
