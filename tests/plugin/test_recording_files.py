"""A recording is on disk as it is made, and whatever is left of it plays."""

import gc
import os
import random
import shutil
import signal
import subprocess
import sys
import tracemalloc
import warnings
from dataclasses import make_dataclass

import numpy as np
import pygame
import pytest
from props import ball, block, ground

from shardkit import CheckpointError, Engine, Replay
from shardkit.cli import main

GAME = """
import os, signal, shardkit
engine = shardkit.Engine()
crate = engine.spawn(shape={"box": [40, 40]}, destructible={})
engine.record("run")
engine.step(20)
engine.destruction.shatter(crate)
engine.step(55)
os.kill(os.getpid(), %d)
"""


def poses_of(engine):
    return engine.poses.save()["world"][:, :3]


@pytest.fixture(scope="module")
def whole_run(tmp_path_factory):
    """Gives the bytes of a recording with breaks and a restore, and the poses at each position."""
    path = tmp_path_factory.mktemp("runs") / "run"
    with Engine(settings={"tick_rate": 10}) as engine, engine.record(path):
        ground(engine)
        crate = block(engine, (0, 400), chunks=4)
        start, poses = engine.snapshot(), []
        for tick in range(32):
            if tick in (3, 22):
                engine.destruction.shatter(crate, 80)
            if tick == 15:
                engine.restore(start)
            poses.append(poses_of(engine))
            engine.step()
        poses.append(poses_of(engine))
    return path.read_bytes(), poses


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="the signals are those of POSIX")
@pytest.mark.parametrize(
    "name",
    ["SIGKILL", *(pytest.param(name, marks=pytest.mark.slow) for name in ("SIGTERM", "SIGSEGV"))],
)
def test_a_killed_game_leaves_all_but_half_a_second_and_the_earlier_file(tmp_path, capsys, name):
    path, number = tmp_path / "run", getattr(signal, name)
    path.write_text("earlier")
    game = subprocess.run([sys.executable, "-c", GAME % number], cwd=tmp_path, capture_output=True)
    assert game.returncode == -number
    assert (tmp_path / "run.earlier").read_text() == "earlier"
    with Replay(path) as replay:
        assert (replay.length, replay.is_complete) == (60, False)
    assert main(["replay", str(path), "--verify", "--npz", str(tmp_path / "run.npz")]) == 0
    said = capsys.readouterr()
    assert said.out == "all 60 ticks agree\n"
    assert "cut short, after 60 ticks" in said.err
    with np.load(tmp_path / "run.npz") as arrays:
        assert arrays["tick"].tolist() == list(range(61))


def test_a_file_cut_at_any_byte_plays_its_whole_instalments_or_is_refused(whole_run, tmp_path):
    (content, poses), path = whole_run, tmp_path / "cut"
    chance, lengths = random.Random(0), []
    sizes = [*range(45), *chance.sample(range(len(content)), 30), len(content) - 1, len(content)]
    for size in sorted(sizes):
        path.write_bytes(content[:size])
        try:
            replay = Replay(path)
        except CheckpointError as error:
            assert "cut short before its first frame" in str(error)  # noqa: PT017
            assert not lengths
            continue
        with replay:
            assert replay.is_complete == (size == len(content))
            if replay.length not in lengths:
                assert replay.verify() is None
            lengths.append(replay.length)
            for position in (replay.length, chance.randint(0, replay.length)):
                replay.seek(position)
                assert np.abs(poses_of(replay.engine) - poses[position]).max() < 0.01
    assert lengths == sorted(lengths)
    assert lengths[-2:] == [30, 32]
    assert len(set(lengths)) > 4


def test_a_damaged_file_plays_up_to_the_damage_and_says_so(whole_run, tmp_path):
    (content, _), path = whole_run, tmp_path / "damaged"
    path.write_bytes(content[:-9] + bytes([content[-9] ^ 1]) + content[-8:])
    with pytest.warns(RuntimeWarning, match="it is damaged after byte"):
        assert Replay(path).length == 30
    path.write_bytes(content.replace(b"format 3", b"format 12", 1))
    with pytest.raises(CheckpointError, match=r"format 12, .* saved by a newer version"):
        Replay(path)


def test_a_type_that_is_registered_in_mid_run_is_known_to_what_is_left(engine, tmp_path):
    engine.record(tmp_path / "run")
    engine.step(5)
    engine.register_component("late", make_dataclass("Late", [("count", int, 0)]))
    entity = engine.spawn(late={"count": 2})
    engine.step(30)
    with Replay(tmp_path / "run") as replay:
        replay.seek(30)
        assert replay.engine.entities() == [entity]


@pytest.mark.slow
def test_the_file_only_grows_and_memory_does_not(weightless, tmp_path):
    path = tmp_path / "run"
    for number in range(30):
        ball(weightless, (40 * number, 0), (0, 50 + number))

    def held_after(ticks):
        for _ in range(ticks):
            weightless.set("1/body.velocity", (0, weightless.tick))
            weightless.step()
        gc.collect()
        ours = tracemalloc.Filter(True, "*recording*")
        return sum(trace.size for trace in tracemalloc.take_snapshot().filter_traces([ours]).traces)

    tracemalloc.start()
    try:
        with weightless.record(path, check_every=10):
            early, start = held_after(130), path.read_bytes()
            late = held_after(240)
    finally:
        tracemalloc.stop()
    assert path.read_bytes().startswith(start)
    assert late - early < 10_000


def test_a_picture_is_stored_once_however_often_the_game_is_restored(engine, tmp_path):
    noise = np.random.default_rng(0).integers(0, 255, (200, 200, 3))
    engine.spawn(sprite={"image": pygame.surfarray.make_surface(noise)})
    start = engine.snapshot()
    with engine.record(tmp_path / "run", check_every=0):
        for _ in range(5):
            engine.restore(start)
            engine.step()
    assert (tmp_path / "run").stat().st_size < 2 * noise.size


def test_an_earlier_file_goes_only_when_the_recording_has_taken_its_place(engine, tmp_path):
    path, other = tmp_path / "run", tmp_path / "other"
    with engine.record(path):
        engine.step(3)
    ghost = Replay(path)
    with engine.record(path) as recorder:
        engine.step(4)
        recorder.close(other)
    assert (Replay(path).length, Replay(other).length) == (3, 4)
    with engine.record(path) as recorder:
        engine.step(5)
    recorder.close(other)
    assert (Replay(path).length, Replay(other).length) == (5, 5)
    assert set(tmp_path.iterdir()) == {path, other}
    assert (ghost.verify(), ghost.position) == (None, 3)


def test_a_scene_that_is_loaded_before_the_first_tick_is_not_recorded_over(engine, write):
    scene = write("entities: {}")
    recorder = engine.record(scene)
    engine.load_scene(scene)
    with pytest.warns(RuntimeWarning, match="the world was read from this file"):
        engine.step()
    with pytest.raises(CheckpointError, match="the world was read from this file"):
        recorder.close()
    assert scene.read_text() == "entities: {}"


@pytest.mark.skipif(os.name != "posix", reason="Windows does not delete an open file")
def test_a_recording_whose_folder_has_gone_is_closed_elsewhere(engine, tmp_path):
    (tmp_path / "runs").mkdir()
    recorder = engine.record(tmp_path / "runs" / "run")
    engine.step(35)
    shutil.rmtree(tmp_path / "runs")
    with pytest.raises(CheckpointError, match="cannot write a file there"):
        recorder.close()
    recorder.close(tmp_path / "run")
    assert Replay(tmp_path / "run").length == 35


def test_a_disk_that_is_full_for_a_while_loses_nothing(engine, tmp_path):
    resource, path = pytest.importorskip("resource"), tmp_path / "run"
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    ball(engine, (0, 0))
    with engine.record(path):
        engine.step()
        with warnings.catch_warnings(record=True) as said:
            warnings.simplefilter("always")
            resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size + 100, limits[1]))
            try:
                engine.step(70)
            finally:
                resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert ["kept in memory" in str(warning.message) for warning in said] == [True]
    with Replay(path) as replay:
        assert (replay.length, replay.verify()) == (71, None)
