import random
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pygame
import pymunk
import pytest
from archives import edited_recording
from battle import battle
from PIL import Image
from props import ball, block, ground, hashes, heard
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
from shardkit.demo.replay_viewer import ReplayViewer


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


@pytest.mark.slow
def test_a_simulated_replay_is_the_run_that_was_recorded_wherever_it_is_entered(recording):
    path, seen = recording
    with Replay(path, plugins=[workshop, windy], simulate=True) as replay:
        assert (replay.length, replay.verify()) == (200, None)
        assert 3 < len({replay.checkpoint_before(each) for each in range(200)}) < 15
        for position in (200, 17, 18, 150, 90, 1):
            replay.seek(position)
            engine = replay.engine
            now = (engine.tick, engine.entities(), engine.poses.save()["world"].tobytes())
            assert now == seen[position - 1]
        assert replay.step(999) == 199


@pytest.mark.slow
@pytest.mark.parametrize("plugins", [[workshop, windy], []], ids=["with plugins", "without"])
def test_its_frames_show_that_run_in_any_order(recording, plugins):
    path, seen = recording
    with Replay(path, plugins=plugins) as replay:
        for position in (200, 17, 18, 150, 90, *range(1, 201)):
            replay.seek(position)
            engine, (tick, entities, poses) = replay.engine, seen[position - 1]
            assert (engine.tick, engine.entities()) == (tick, entities)
            shown = engine.poses.save()["world"].ravel()
            assert np.abs(shown - np.frombuffer(poses)).max() < 0.02
        assert engine.has(engine.entity("bench"), Kit) == bool(plugins)


def picture(engine):
    screen = pygame.Surface((400, 300))
    engine.draw(screen, Camera((300, 400)), layers=[0])
    return pygame.surfarray.array3d(screen)


@pytest.mark.parametrize("is_stepped_by_host", [False, True])
def test_a_borrowed_space_and_direct_writes_to_pymunk_are_shown(tmp_path, is_stepped_by_host):
    space = pymunk.Space()
    engine, body = Engine(space=space), pymunk.Body(3, 900)
    space.add(body, pymunk.Poly.create_box(body, (40, 40)))
    with engine.record(tmp_path / "run"):
        crate, places = engine.adopt(body, pygame.Surface((40, 40))), []
        wall = block(engine, (300, 400), (200, 100), anchor="bottom")
        for tick in range(150):
            body.position = 200 + tick % 7, 300
            body.velocity = 0, 60
            engine.destruction.carve((220 + tick, 350), 9) if tick % 40 == 0 else None
            if is_stepped_by_host:
                space.step(1 / 60)
                engine.after_step(1 / 60)
            else:
                engine.step()
            places.append(body.position)
    with Replay(tmp_path / "run") as replay:
        for position in (130, 3):
            replay.seek(position)
            assert replay.engine.component(crate, Transform).position == places[position - 1]
        replay.seek(150)
        assert replay.engine.physics.collider(wall).area == engine.physics.collider(wall).area
        assert (picture(replay.engine) == picture(engine)).all()
        with pytest.raises(CheckpointError, match="cannot be simulated past tick 0: its Space is"):
            replay.verify()


def test_a_replay_runs_none_of_the_games_logic_and_keeps_its_events_and_particles(tmp_path):
    ran = []

    def rules(app):
        app.add_system(lambda *_: ran.append(app))
        app.on(
            SplitEvent, lambda event: app.particles.throw(ParticleSystem(), [(0, 0)] * 7, (0, 0))
        )

    engine = Engine(plugins=[rules])
    with engine.record(tmp_path / "run"):
        engine.destruction.shatter(block(engine, (0, 0), material="metal"))
        engine.step(3)
    with Replay(tmp_path / "run", plugins=[rules]) as replay:
        splits = heard(replay.engine, SplitEvent)
        replay.step(3)
        assert [len(event.pieces) for event in splits] == [len(engine.entities())]
        assert 7 in [pool.count for _, pool in replay.engine.particles.pools()]
    assert ran == [engine] * 3


def test_frames_go_through_the_games_migrations(tmp_path):
    @dataclass
    class Old:
        hp: float = 1.0
        gone: int = 0

    @dataclass
    class New:
        points: float = 0.0
        rust: float = 0.5

    def later(app):
        app.register_component("armour", New)
        app.add_migration(New, 2, rename={"hp": "points"})

    engine = Engine(plugins=[lambda app: app.register_component("armour", Old)])
    with engine.record(tmp_path / "run"):
        king = engine.spawn(armour={"hp": 3})
        for _ in range(2):
            engine.step()
            engine.component(king, Old).hp += 1
    with Replay(tmp_path / "run", plugins=[later]) as replay:
        assert replay.engine.component(king, New) == New(3)
        replay.step(2)
        assert replay.engine.component(king, New) == New(5)


def test_the_whole_state_of_a_replay_is_that_of_the_run(scenes, tmp_path):
    with Engine.from_file(scenes / "two_guns.yaml") as engine, engine.record(tmp_path / "run"):
        found = hashes(engine, 30)
    with Replay(tmp_path / "run") as replay:
        replay.seek(20)
        assert replay.engine.state_hash() == found[19]
        replay.engine.save(tmp_path / "slot")
    assert Engine.from_checkpoint(tmp_path / "slot").state_hash() == found[19]


@pytest.mark.slow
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


def test_a_run_that_can_no_longer_repeat_is_still_shown(engine, tmp_path):
    with pytest.raises(CheckpointError, match="cannot write a file there"):
        engine.record(tmp_path / "no" / "run")
    with engine.record(tmp_path / "run"):
        engine.step(4)
        body = pymunk.Body(1, 1)
        shape = pymunk.Circle(body, 9)
        engine.adopt(shape.body)
        engine.step(2)
        engine.spawn_built([[Gust(())]])
        with pytest.warns(RuntimeWarning, match="the recording ends here; the Gust of entity"):
            engine.step()
        engine.step()
    replay = Replay(tmp_path / "run")
    assert replay.length == 5
    with pytest.raises(CheckpointError, match="cannot be simulated past tick 4: its Space holds"):
        replay.verify()
    with pytest.raises(CheckpointError, match="it is a recording, not a checkpoint"):
        engine.restore(tmp_path / "run")


@pytest.mark.parametrize("method", ["save", "load_scene", "__init__", "close"])
def test_a_recording_can_name_only_the_calls_that_are_recorded(engine, tmp_path, method):
    with engine.record(tmp_path / "run"):
        engine.step()
        engine.spawn()

    def rename(instalments):
        instalments[-1]["log"]["entries"][-1][1]["call"][1] = method

    replay = Replay(edited_recording(tmp_path / "run", tmp_path / "bad", rename), simulate=True)
    with pytest.raises(CheckpointError, match="not a call that a recording can make"):
        replay.step()


@pytest.mark.filterwarnings("ignore:.*may not be the game that was played")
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
        for name, path in {"position": "transform.position", "velocity": "body.velocity"}.items():
            assert arrays[name][own][-1] == pytest.approx(engine.get(f"crate/{path}"), abs=0.01)
        assert np.count_nonzero(arrays["particle_frame"] == 30) > 0


@pytest.mark.slow
def test_the_window_pauses_and_seeks(recording):
    def send(kind, **fields):
        pygame.event.post(pygame.event.Event(kind, **fields))
        for _ in range(40):
            viewer.frame(0)

    pygame.display.init()
    pygame.font.init()
    pygame.display.set_mode((640, 360))
    replay = Replay(recording[0], plugins=[workshop, windy])
    viewer = ReplayViewer(replay)
    send(pygame.MOUSEBUTTONDOWN, button=1, pos=viewer.bar.center)
    assert replay.position == 100
    send(pygame.KEYDOWN, key=pygame.K_COMMA)
    viewer.frame(0.05)
    assert (replay.position, viewer.paused) == (99, True)
    send(pygame.KEYDOWN, key=pygame.K_SPACE)
    viewer.frame(0.05)
    assert replay.position == 102
    pygame.quit()
