import random
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pygame
import pymunk
import pytest
from archives import edited
from battle import battle
from PIL import Image
from props import ball, block, ground
from workshop import Kit, Mood, Pocket, workshop

from shardkit import (
    Body,
    Camera,
    CheckpointError,
    Engine,
    ParticleSystem,
    Replay,
    SceneError,
    SpawnEvent,
    SplitEvent,
    TickBeginEvent,
    TickEndEvent,
    Transform,
    Vec2,
)
from shardkit.cli import main
from shardkit.demo.cinema import Cinema


@dataclass(frozen=True)
class Gust:
    push: tuple


def windy(app):
    app.on(Gust, lambda gust: app.set("lamp/body.velocity", gust.push))
    app.on(SplitEvent, lambda _: app.set("bench/kit.count", app.get("bench/kit.count") * 2 % 999))


def meddle(engine, chance, timeline):
    """One of all the things that a host does."""
    lamp, screen = engine.entity("lamp"), pygame.Surface((64, 64))
    x = chance.uniform(700, 900)

    def in_a_batch():
        with engine.batch():
            engine.despawn_all(each for each in [ball(engine, (x, 0)), ball(engine, (x, 40))][:1])

    def refused():
        with pytest.raises(SceneError):
            engine.spawn(body={"mass": -1})

    chance.choice(
        [
            lambda: engine.process_event(pygame.event.Event(pygame.KEYDOWN, key=pygame.K_d)),
            lambda: engine.process_event(pygame.event.Event(pygame.KEYUP, key=pygame.K_d)),
            lambda: engine.process_event(pygame.event.Event(pygame.MOUSEMOTION, pos=(x, 9))),
            lambda: engine.draw(screen, Camera((x, 0))),
            lambda: engine.destruction.explode(pygame.Vector2(x, 560), 40, impulse=200),
            lambda: engine.destruction.carve(np.array([x + 1900, 560]), 12),
            lambda: engine.component(lamp, Body).apply_impulse((x, 0)),
            lambda: setattr(engine.component(lamp, Transform), "angle", x),
            lambda: setattr(engine.component(lamp, Body), "friction", x / 900),
            lambda: setattr(engine.settings, "gravity", Vec2(0, x)),
            lambda: engine.spawn("round", transform=Transform((x, 0)), sprite={"image": screen}),
            lambda: engine.spawn(kit=Kit(pocket=Pocket(3, lamp), mood=Mood.ANGRY)),
            lambda: engine.set("bench/kit.size", engine.random().random()),
            lambda: engine.particles.throw(ParticleSystem(), [(x, 0)], (1, 2)),
            lambda: engine.emit(Gust((x, 0))),
            lambda: engine.emit(object()),
            lambda: engine.set("bench/kit.mood", Mood.CALM),
            lambda: chance.random() < 0.2 and engine.spawn_built([[Transform()]]),
            lambda: chance.random() < 0.3 and timeline.ticks and timeline.rewind(),
            in_a_batch,
            refused,
        ]
    )()


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    path = tmp_path_factory.mktemp("runs") / "run.replay"
    engine, chance = battle(), random.Random(5)
    engine.add_plugin(windy)
    timeline, seen = engine.keep_keyframes(), []

    def count_on(_):
        engine.set("bench/kit.count", engine.get("bench/kit.count") + 1)

    engine.on(SplitEvent, count_on, order=-1)
    engine.on(SplitEvent, count_on, order=1)
    engine.on(SpawnEvent, count_on)
    for edge in (TickBeginEvent, TickEndEvent):
        engine.on(edge, lambda _: chance.random() < 0.3 and meddle(engine, chance, timeline))
    with engine.record(path):
        for _ in range(200):
            engine.step()
            meddle(engine, chance, timeline)
            seen.append((engine.tick, engine.entities(), engine.poses.save()["world"].tobytes()))
    return path, seen


def test_a_replay_is_the_run_that_was_recorded_wherever_it_is_entered(recording):
    path, seen = recording
    with Replay(path, plugins=[workshop, windy]) as replay:
        assert (replay.length, replay.verify()) == (200, None)
        assert 3 < len({replay.checkpoint_before(each) for each in range(200)}) < 15
        for position in (200, 17, 18, 150, 90, 1):
            replay.seek(position)
            engine = replay.engine
            now = (engine.tick, engine.entities(), engine.poses.save()["world"].tobytes())
            assert now == seen[position - 1]
        assert replay.step(999) == 199


def test_it_verifies_in_another_process(scenes, tmp_path):
    with Engine.from_file(scenes / "two_guns.yaml") as engine:
        engine.record(tmp_path / "run")
        engine.step(60)
        engine.destruction.explode((800, 500), 50)
        engine.step(60)
    command = [sys.executable, "-m", "shardkit", "replay", tmp_path / "run", "--verify"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert (run.returncode, run.stdout) == (0, "all 120 ticks agree\n")
    assert "100%" in run.stderr


@pytest.mark.parametrize(
    ("cheat", "named"),
    [
        (
            lambda e: setattr(e.get("tank/right_gun/weapon"), "ammo", 9),
            "tank/right_gun/weapon.ammo",
        ),
        (lambda e: setattr(e.physics.body(e.entity("lamp")), "torque", 900), "lamp/body.angular_v"),
    ],
)
def test_verify_names_the_first_tick_and_field_that_differ(scenes, tmp_path, capsys, cheat, named):
    with Engine.from_file(scenes / "two_guns.yaml") as engine, engine.record(tmp_path / "run"):
        engine.step(7)
        cheat(engine)
        engine.step(5)
    assert main(["replay", str(tmp_path / "run"), "--verify"]) == 1
    assert capsys.readouterr().out.startswith(f"tick 8 differs in {named}")


def test_a_game_that_crashes_leaves_its_recording(tmp_path):
    code = "import shardkit; e = shardkit.Engine(); e.record('run'); e.step(9); 1 / 0"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True)
    assert Replay(tmp_path / "run").length == 9


def test_what_cannot_repeat_is_refused_or_ends_the_recording(engine, tmp_path):
    with pytest.raises(CheckpointError, match="Space is borrowed"):
        Engine(space=pymunk.Space()).record(tmp_path / "run")
    with pytest.raises(CheckpointError, match="cannot write a file there"):
        engine.record(tmp_path / "no" / "run")
    engine.record(tmp_path / "run")
    engine.step(4)
    body = pymunk.Body(1, 1)
    shape = pymunk.Circle(body, 9)
    engine.adopt(shape.body)
    with pytest.raises(CheckpointError, match="the recording ends here"):
        engine.step()
    engine.step()
    assert Replay(tmp_path / "run").length == 4
    with pytest.raises(CheckpointError, match="it is a recording, not a checkpoint"):
        engine.restore(tmp_path / "run")


@pytest.mark.parametrize("method", ["save", "load_scene", "__init__", "close"])
def test_a_recording_can_name_only_the_calls_that_are_recorded(engine, tmp_path, method):
    with engine.record(tmp_path / "run"):
        engine.step()
        engine.spawn()

    def rename(log):
        log["entries"][-1][1]["call"][1] = method

    replay = Replay(edited(tmp_path / "run", tmp_path / "bad", rename, "log.json"))
    with pytest.raises(CheckpointError, match="not a call that a recording can make"):
        replay.step()


def test_a_recording_of_format_1_plays(repository):
    with Replay(repository / "tests" / "saves" / "format_1.replay") as replay:
        assert replay.step(999) == 60
        assert len(replay.engine.destruction.pieces(replay.engine.entity("wall"))) > 10
        assert replay.engine.get("tank/left_gun/weapon.ammo") == 77


def test_a_run_is_exported_as_a_gif_and_as_arrays(engine, tmp_path, capsys):
    ground(engine)
    crate = block(engine, (300, 400), name="crate")
    with engine.record(tmp_path / "run"):
        engine.step(15)
        engine.destruction.shatter(crate)
        engine.step(15)
    gif, npz = tmp_path / "a.gif", tmp_path / "a.npz"
    assert main(["replay", str(tmp_path / "run"), "--gif", str(gif), "--npz", str(npz)]) == 0
    assert "exporting [####" in capsys.readouterr().err
    with Image.open(gif) as animation, np.load(npz) as arrays:
        assert (animation.size, animation.n_frames) == ((640, 360), 11)
        assert arrays["tick"].tolist() == list(range(31))
        own = arrays["entity"] == arrays["ids"][arrays["paths"] == "crate"]
        assert tuple(arrays["position"][own][-1]) == engine.get("crate/transform.position")
        assert np.count_nonzero(arrays["particle_frame"] == 30) == engine.particles.count > 0


def test_the_window_pauses_and_seeks(recording):
    def send(kind, **fields):
        pygame.event.post(pygame.event.Event(kind, **fields))
        for _ in range(40):
            cinema.frame(0)

    pygame.display.init()
    pygame.font.init()
    pygame.display.set_mode((640, 360))
    replay = Replay(recording[0], plugins=[workshop, windy])
    cinema = Cinema(replay)
    send(pygame.MOUSEBUTTONDOWN, button=1, pos=cinema.bar.center)
    assert replay.position == 100
    send(pygame.KEYDOWN, key=pygame.K_COMMA)
    cinema.frame(0.05)
    assert (replay.position, cinema.paused) == (99, True)
    send(pygame.KEYDOWN, key=pygame.K_SPACE)
    cinema.frame(0.05)
    assert replay.position == 102
    pygame.quit()
