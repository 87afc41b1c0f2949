import itertools
import json
import random
import runpy
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace

import pygame
import pytest
from props import heard

from shardkit import (
    Body,
    DestroyedEvent,
    Destructible,
    Engine,
    FillEvent,
    Piece,
    SplitEvent,
    TileBrokenEvent,
    Vec2,
)

FOLDER = Path(__file__).parent.parent / "examples"


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("example", sorted(FOLDER.glob("*.py")), ids=lambda path: path.stem)
def test_an_example_is_indexed_and_draws_until_it_is_closed(example, monkeypatch):
    assert f"]({example.name})" in (FOLDER / "README.md").read_text()
    if example.stem == "two_tanks":  # which is run in processes of its own, below
        return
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


def example(name):
    return runpy.run_path(str(FOLDER / f"{name}.py"))


def test_the_readmes_first_example_is_the_breakout():
    source = (FOLDER / "breakout.py").read_text()
    assert source[source.index("import") :] in (FOLDER.parent / "README.md").read_text("utf-8")


def play(source, frames, keys, monkeypatch):
    """Its globals, after that many frames with these keys and the mouse button held."""
    pygame.display.init()
    count, names = itertools.count(), {}
    monkeypatch.setattr(
        pygame.event, "get", lambda *_: [pygame.event.Event(pygame.QUIT)] * (next(count) >= frames)
    )
    monkeypatch.setattr(pygame.time, "Clock", lambda: SimpleNamespace(tick=lambda _: 16))
    monkeypatch.setattr(
        pygame.key, "get_pressed", lambda: defaultdict(bool, dict.fromkeys(keys, True))
    )
    monkeypatch.setattr(pygame.mouse, "get_pressed", lambda: (True, False, False))
    monkeypatch.setattr(pygame.mouse, "get_pos", lambda: (300, 300))
    random.seed(0)
    try:
        exec(source, names)
    finally:
        pygame.quit()
    return names


def test_the_crate_breaks(monkeypatch):
    assert play((FOLDER / "crate.py").read_text(), 90, (), monkeypatch)["engine"].destruction.splits


@pytest.mark.parametrize(
    ("name", "frames", "keys"),
    [("breakout", 60, ()), ("arena_shooter", 400, ()), ("tile_platformer", 40, (pygame.K_UP,))],
)
def test_a_game_gains_destruction_in_ten_added_lines(name, frames, keys, monkeypatch):
    lines = (FOLDER / f"{name}.py").read_text().splitlines()
    own = [line for line in lines if not line.endswith("# added")]
    assert len(lines) - len(own) <= 10
    assert "engine" not in play("\n".join(own), frames, keys, monkeypatch)
    engine = play("\n".join(lines), frames, keys, monkeypatch)["engine"]
    assert list(engine.query(Piece)) if name == "tile_platformer" else engine.shards.count


def test_the_platformers_player_runs_and_jumps_on_the_floor_without_snagging_or_breaking_it():
    game = example("platformer")["Game"]()
    game.engine.destruction.explode((600, 470), 35)
    heights = []
    for _ in range(240):
        game.update(1, jump=False)
        heights.append(game.player.position.y)
    assert game.player.position.x == pytest.approx(60 + 260 * 4, abs=0.1)
    assert (max(heights) - min(heights) < 0.5, game.score, game.engine.destruction.splits) == (
        True,
        3,
        1,
    )
    before = game.engine.destruction.integrity(game.floor)
    for _ in range(240):
        game.update(0, jump=True)
        heights.append(game.player.position.y)
    assert (min(heights) < 280, game.engine.destruction.integrity(game.floor)) == (True, before)


def test_the_slingshot_scores_each_beam_once_and_reloads_when_all_has_settled():
    names = example("slingshot")
    game, destroyed = names["Game"](), []
    game.engine.on(DestroyedEvent, lambda event: destroyed.append(event.entity))
    game.engine.step(60)
    assert game.score == 0
    game.launch(names["SLING"] - (120, 15))
    game.engine.step(600)
    assert game.ready
    for beam in game.engine.tagged("beam"):
        game.engine.destruction.shatter(beam)
    assert 0 < game.score == 500 * len(destroyed)
    game.engine.step()
    assert game.score == 500 * 9


@pytest.mark.parametrize(("pull", "angle"), [(80, 20), (90, 12), (105, 10), (125, 5)])
def test_the_slingshots_bird_breaks_the_wood_that_it_hits(pull, angle):
    names = example("slingshot")
    game, splits = names["Game"](), []
    game.engine.on(SplitEvent, splits.append)
    game.launch(names["SLING"] - Vec2(pull, 0).rotated(angle))
    while not splits:
        assert game.engine.tick < 60
        game.engine.step()
    assert splits[0].material == "wood"
    assert (splits[0].position - game.birds[0].position).length < 30


def test_an_artillery_shell_digs_and_hurts_and_names_its_shooter():
    engine = example("artillery")["build"]()
    red = engine.entity("red")
    engine.step(30)
    engine.set("red/play/kit.angle", -55)
    engine.process_event(pygame.event.Event(pygame.KEYDOWN, key=pygame.K_SPACE))
    engine.step(130)
    assert engine.destruction.integrity(engine.entity("land")) < 1
    assert (engine.get("blue/vitals.points") < 100, engine.get("blue/vitals.hurt_by")) == (
        True,
        red,
    )
    assert engine.get("red/vitals.points") == 100


def test_artillery_players_heap_dirt_dig_and_lay_girders():
    engine = example("artillery")["build"]()
    fills, material_at = heard(engine, FillEvent), engine.destruction.material_at

    def use_next(angle, ticks):
        engine.set("red/play/kit.angle", angle)
        for key, held in ((pygame.K_q, 1), (pygame.K_SPACE, ticks)):
            engine.process_event(pygame.event.Event(pygame.KEYDOWN, key=key))
            engine.step(held)
            engine.process_event(pygame.event.Event(pygame.KEYUP, key=key))

    engine.step(30)
    use_next(-40, 80)
    assert fills[0].added["turf"] > 3000
    use_next(90, 60)
    assert material_at((150, 500)) is None
    assert engine.get("red/transform.position.y") > 500
    use_next(-90, 2)
    assert list(fills[-1].added) == ["girder"]


@pytest.mark.slow
def test_two_processes_play_one_world_over_websockets():
    command = [
        sys.executable,
        str(FOLDER.parent / "tests" / "support" / "two_players.py"),
        "--port",
    ]
    with subprocess.Popen([*command, "0"], stdout=subprocess.PIPE, text=True) as host:
        try:
            port = host.stdout.readline().split()[-1]
            guest = subprocess.run(
                [*command, port, "--join"], capture_output=True, text=True, timeout=60
            )
            assert (guest.returncode, guest.stderr) == (0, "")
            theirs, ours = json.loads(guest.stdout), json.loads(host.communicate(timeout=20)[0])
        finally:
            host.kill()
    assert (ours["shots"], len(ours["pieces"]) > 5, ours["blue"] < 1000) == ([0, 3], True, True)
    assert (theirs["shots"], theirs["pieces"]) == (ours["shots"], ours["pieces"])
    assert theirs["poses"] == {e: pytest.approx(at, abs=0.1) for e, at in ours["poses"].items()}


ROAD = [((x, 360), (x + 120, 360)) for x in (300, 420, 540)]
TRIANGLES = [((x + side, 360), (x, 300)) for x in (360, 480, 600) for side in (-60, 60)]
TOP = [((x, 300), (x + 120, 300)) for x in (360, 480)]


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize(("plan", "news"), [(ROAD, "It fell"), (ROAD + TRIANGLES + TOP, "across")])
def test_the_truck_crosses_a_truss_and_falls_through_a_bare_road(plan, news):
    game = example("bridge_builder")["Game"]()
    for plank in plan:
        game.lay(*plank)
    game.build(with_truck=True)
    for _ in range(40):
        game.engine.step(15)
        if "snap" not in game.status():
            break
    assert news in game.status()


def test_the_tile_town_stands_until_it_is_undermined(monkeypatch):
    engine = play((FOLDER / "tile_town.py").read_text(), 30, (), monkeypatch)["engine"]
    assert not len(engine.physics.bodies_in().entities)
    broken = heard(engine, TileBrokenEvent)
    engine.destruction.shatter_tiles(pygame.Rect(0, 510, 960, 5))
    engine.step(2)
    assert len(broken) > 250
    assert all(body.type == "dynamic" for _, body, _ in engine.query(Body, Destructible))


def test_the_duel_is_won_by_shooting_the_turrets_off():
    engine = Engine.from_file(FOLDER / "ship_duel" / "game.yaml")
    engine.set("player/transform.position.y", 330)
    engine.process_event(pygame.event.Event(pygame.KEYDOWN, key=pygame.K_x))
    turrets = [engine.entity(f"raider/{name}") for name in ("bow", "port", "starboard")]
    engine.step(5)
    assert len(set(map(engine.parent, turrets))) == 2
    for turret in turrets:
        engine.destruction.carve(engine.physics.middle(turret), 16)
    engine.step(5)
    assert "disarmed" in engine.get("title/text.words")


def click(engine, place):
    engine.draw(pygame.Surface((1280, 720)))
    for kind in pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP:
        engine.process_event(pygame.event.Event(kind, pos=place, button=1))
        engine.step(2)


def test_a_torch_brings_the_bridge_down_into_the_river():
    engine = Engine.from_file(FOLDER / "burning_bridge" / "game.yaml")
    engine.step(60)
    assert engine.get("bridge/destructible.integrity") == 1
    click(engine, (500, 352))
    engine.step(600)
    assert engine.water.depth(engine.get("load/transform.position")) > 0


def test_bombs_break_the_dam_and_the_valley_floods():
    engine = Engine.from_file(FOLDER / "dam" / "game.yaml")
    engine.step(60)
    assert not engine.water.depth((900, 615))
    for _ in range(4):
        click(engine, (490, 420))
        engine.step(60)
    assert engine.water.depth((900, 615)) > 20


def test_the_miner_digs_into_the_planet():
    engine = Engine.from_file(FOLDER / "planet" / "game.yaml")
    for _ in range(4):
        click(engine, (640, 360))
        engine.step(40)
    assert engine.get("miner/transform.position").length < 180
