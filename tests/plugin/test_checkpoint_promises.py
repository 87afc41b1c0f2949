"""What a checkpoint promises, across processes."""

import json
import os
import random
import subprocess
import sys
import time
import zipfile

import pytest
from battle import battle
from props import ground, heard
from workshop import workshop

from shardkit import Body, Engine, Impact, Joint, SplitEvent


@pytest.fixture
def start(repository):
    def start(job, path, seed=0):
        return subprocess.Popen(
            [sys.executable, repository / "tests" / "support" / "battle.py", job, path],
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONHASHSEED": str(seed)},
        )

    return start


def finish(*processes):
    return [json.loads(process.communicate()[0]) for process in processes]


def test_the_battle_is_in_full_swing():
    engine = battle()
    assert engine.get("tank/left_gun/weapon.cooldown") > 0
    wall = engine.destruction.pieces(engine.entity("wall"))
    assert sum(engine.component(each, Body).velocity.length > 50 for each in wall) > 5
    assert engine.particles.count > 50
    assert len(list(engine.query(Joint))) > 3
    assert engine.physics.entities_at((2700, 560)) == []


@pytest.mark.slow
def test_two_loads_and_the_run_that_synced_agree_for_600_ticks(start, tmp_path):
    (synced,) = finish(start("sync", tmp_path / "save", seed=1))
    first, second = finish(start("load", tmp_path / "save", 2), start("load", tmp_path / "save", 3))
    assert first == second == synced
    assert len(set(first)) == 600


@pytest.mark.slow
def test_a_plain_save_leaves_the_run_as_it_would_have_been(start, tmp_path):
    saving, not_saving = finish(start("save", tmp_path / "save", 1), start("run", "", 2))
    assert saving == not_saving


@pytest.mark.slow
def test_save_load_save_gives_the_same_bytes(tmp_path):
    battle().save(tmp_path / "first")
    code = "import sys, shardkit, workshop as w; e = shardkit.Engine(plugins=[w.workshop]); "
    code += "e.restore(sys.argv[1]); e.save(sys.argv[2])"
    support = os.pathsep.join(sys.path)
    files = [tmp_path / "first", tmp_path / "second"]
    subprocess.run([sys.executable, "-c", code, *files], env=os.environ | {"PYTHONPATH": support})
    first, second = (json.loads(zipfile.ZipFile(each).read("state.json")) for each in files)
    assert first["world"] == second["world"]
    Engine.from_checkpoint(files[0], plugins=[workshop]).save(files[1])
    assert files[0].read_bytes() == files[1].read_bytes()


@pytest.mark.slow
def test_a_process_that_is_killed_while_saving_leaves_a_whole_file(start, tmp_path):
    chance = random.Random(1)
    for _ in range(6):
        with start("save for ever", tmp_path / "save") as process:
            process.stdout.readline()
            time.sleep(chance.uniform(0, 0.1))
            process.kill()
        engine = Engine.from_checkpoint(tmp_path / "save", plugins=[workshop])
        assert engine.checkpoint_info(tmp_path / "save").data == engine.tick
    engine.save(tmp_path / "another")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["another", "save"]


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize(
    ("settings", "asleep", "limit"),
    [
        ({}, False, 1),
        ({}, True, 2),
        ({"tick_rate": 120}, False, 2),
        ({"tick_rate": 90}, True, 2),
        ({"substeps": 4}, False, 2),
    ],
)
@pytest.mark.parametrize("side", [20, 48])
def test_stacks_of_ten_keep_still_and_whole_after_a_load(tmp_path, settings, asleep, limit, side):
    engine = Engine(settings=settings)
    ground(engine)
    if not asleep:
        engine.physics.space.sleep_time_threshold = float("inf")
    boxes = [
        engine.spawn(
            transform={"position": (column * 200, 500 - (side - 0.05) * (row + 0.5))},
            shape={"box": (side, side)},
            destructible={"material": material},
        )
        for column, material in enumerate(["wood", "stone", "glass"])
        for row in range(10)
    ]
    engine.step(int((4 if asleep else 1) * engine.settings.tick_rate))
    assert engine.physics.body(boxes[0]).is_sleeping == asleep
    engine.save(tmp_path / "save")
    loaded = Engine.from_checkpoint(tmp_path / "save")
    blows, moved = heard(loaded, Impact), 0
    for _ in range(int(2 * engine.settings.tick_rate)):
        loaded.step()
        for path in (f"{box}/transform.position" for box in boxes):
            moved = max(moved, (loaded.get(path) - engine.get(path)).length)
    assert moved < limit
    assert blows == []


def test_a_push_that_was_going_on_is_no_blow_after_a_load(weightless, tmp_path):
    def drive(engine, ticks):
        for _ in range(ticks):
            engine.set("ram/body.velocity", (0, 900))
            engine.step()

    ground(weightless)
    weightless.spawn(name="ram", transform={"position": (0, 480)}, shape={"box": (40, 40)}, body={})
    drive(weightless, 10)
    weightless.set("ram/body.velocity", (0, 900))
    weightless.save(tmp_path / "save")
    loaded = Engine.from_checkpoint(tmp_path / "save")
    blows = heard(loaded, Impact)
    drive(loaded, 5)
    assert blows == []


@pytest.mark.parametrize("mass", [10, 12])
def test_a_bridge_that_was_giving_way_falls_on_time_after_a_load(tmp_path, mass):
    def falls_at(engine):
        splits = heard(engine, SplitEvent)
        while not splits and engine.tick < 600:
            engine.step()
        return engine.tick

    def bridge():
        engine = Engine()
        engine.spawn(
            shape={"box": (300, 20)},
            destructible={
                "pattern": "bricks",
                "chunks": 30,
                "anchor": ["left", "right"],
                "holds": 6,
            },
        )
        engine.spawn(transform={"position": (0, -25)}, shape={"box": (50, 30)}, body={"mass": mass})
        return engine

    expected = falls_at(bridge())
    assert 20 < expected < 600
    for tick in (expected // 4, expected // 2, expected - 3):
        engine = bridge()
        engine.step(tick)
        engine.save(tmp_path / "save")
        assert falls_at(Engine.from_checkpoint(tmp_path / "save")) == pytest.approx(expected, abs=4)
