import itertools
import runpy
from pathlib import Path

import pygame
import pytest

from shardkit import Engine

FOLDER = Path(__file__).parent.parent / "examples"


@pytest.mark.parametrize("example", sorted(FOLDER.glob("*.py")), ids=lambda path: path.stem)
def test_an_example_is_indexed_and_draws_until_it_is_closed(example, monkeypatch):
    assert f"]({example.name})" in (FOLDER / "README.md").read_text()
    pygame.display.init()
    frames = itertools.count()
    monkeypatch.setattr(
        pygame.display,
        "flip",
        lambda: next(frames) > 20 and pygame.event.post(pygame.event.Event(pygame.QUIT)),
    )
    try:
        runpy.run_path(str(example), run_name="__main__")
        pixels = pygame.surfarray.array2d(pygame.display.get_surface())
    finally:
        pygame.quit()
    assert pixels.min() != pixels.max()


def test_the_drone_hovers_until_its_battery_is_flat():
    plugin = runpy.run_path(str(FOLDER / "hover_subsystem.py"))["hover_plugin"]
    engine = Engine.from_file(FOLDER / "hover_subsystem.yaml", plugins=[plugin])
    engine.step(300)
    assert engine.get("drone/transform.position.y") == pytest.approx(250, abs=3)
    engine.step(500)
    assert engine.get("drone/flight/battery.charge") == 0
    assert engine.get("drone/transform.position.y") > 560


def test_the_esper_games_hail_breaks_the_roof_and_melts():
    game = runpy.run_path(str(FOLDER / "esper_game.py"))
    engine = game["build"]()
    engine.step(400)
    assert engine.destruction.splits > 0
    assert 12 <= len(list(engine.query(game["Lifetime"]))) <= 16
