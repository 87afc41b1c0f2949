"""What shardkit asks of the game's installation and process: packages, imports and threads."""

import os
import re
import subprocess
import sys
import tomllib

import pytest


@pytest.mark.slow
def test_we_start_nothing_of_pygames(scenes):
    code = f"""
import pygame, shardkit
engine = shardkit.Engine.from_file({str(scenes / "two_guns.yaml")!r})
engine.post_events(shardkit.SplitEvent)
engine.step(40)
engine.draw(pygame.Surface((900, 700)))
assert not (pygame.get_init() or pygame.display.get_init() or pygame.mixer.get_init())
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_both_pygames_installed_is_warned_of_with_the_repair(tmp_path):
    for name in ("pygame", "pygame_ce"):
        (tmp_path / f"{name}-2.5.dist-info").mkdir()
        (tmp_path / f"{name}-2.5.dist-info" / "METADATA").write_text(
            f"Name: {name}\nVersion: 2.5\n"
        )
    command = [sys.executable, "-c", "import shardkit; shardkit.Engine()"]
    run = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | {"PYTHONPATH": str(tmp_path)}
    )
    assert "pip uninstall -y pygame && pip install --force-reinstall pygame-ce" in run.stderr


def test_the_readmes_line_for_pygame_ce_installs_every_other_dependency(repository):
    project = tomllib.loads((repository / "pyproject.toml").read_text())["project"]
    needed = {re.match(r"[\w-]+", each)[0] for each in project["dependencies"]} - {
        "pygame",
        "pygame-ce",
    }
    line = re.search(
        r"pip install --no-deps \. && pip install (.*)",
        (repository / "README.md").read_text("utf-8"),
    )[1]
    assert set(re.findall(r"[A-Za-z]\w+", line)) == needed


@pytest.mark.slow
@pytest.mark.parametrize(
    "level",
    ["spawn(shape={'box': (90, 90)}, **keys)", "add_tiles(['#'], 90, {'#': keys}, (-45, -45))"],
)
def test_the_first_break_imports_nothing(level):
    game = f"""
import sys, shardkit
engine = shardkit.Engine()
keys = dict(destructible=dict(chunks=90, anchor="bottom", rubble=dict(stress=True)))
engine.{level}
engine.step()
before = set(sys.modules)
engine.destruction.slice((-99, 0), (99, 0))
engine.destruction.explode((0, 40), 20, impulse=50)
engine.step(30)
assert set(sys.modules) == before, set(sys.modules) - before
"""
    subprocess.run([sys.executable, "-c", game], check=True)


def test_a_tick_keeps_numpy_to_one_thread_and_gives_the_game_its_threads_back():
    game = """
import shardkit, threadpoolctl
def threads():
    pools = threadpoolctl.threadpool_info()
    return {pool["num_threads"] for pool in pools if pool["user_api"] == "blas"}
engine, in_a_tick = shardkit.Engine(), []
engine.on(shardkit.TickEndEvent, lambda _: in_a_tick.append(threads()))
with threadpoolctl.threadpool_limits(2):
    before = threads()
    engine.step()
    assert threads() == before
assert in_a_tick == [{1} if before else set()]  # Apple's numpy has no threads to count.
"""
    subprocess.run([sys.executable, "-c", game], check=True)


def test_a_game_with_no_stress_imports_no_scipy_and_its_level_is_kept_from_the_collector():
    game = """
import gc, sys, weakref, pygame, shardkit
screen = pygame.display.set_mode((99, 99))
def level():
    engine = shardkit.Engine()
    wall = engine.spawn(shape={"box": (900, 900)}, destructible={"chunks": 400})
    engine.destruction.shatter(wall)
    engine.step()
    engine.draw(screen)
    return weakref.ref(engine)
first = level()
assert len(gc.get_objects()) < 1000
level()
assert first() is None
assert "scipy" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", game], check=True)
