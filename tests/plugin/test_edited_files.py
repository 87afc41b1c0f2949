"""An edited file is refused with a clear error, or gives a world that steps, draws and saves."""

import json
import os
import random
import re
import shutil

import numpy as np
import pygame
import pytest
from archives import edited_recording
from battle import battle
from spoiling import JUNK, spoil, spoil_archive
from workshop import workshop

import shardkit as sk
from shardkit.systems.fracture import box, build_asset

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
EDITS = int(os.environ.get("EDITS", "40"))
"""Of each kind of file. Set the variable for a longer search."""


def play(engine, folder):
    originals = [entity for entity, _ in engine.query(sk.Destructible)]
    for entity in originals:
        middle = engine.physics.middle(entity)
        if middle.length < 1e8:
            engine.destruction.explode(middle, 25)
            engine.destruction.carve(middle + (9, 9), 8)  # noqa: RUF005
    engine.step(2)
    engine.draw(pygame.Surface((200, 60)), sk.Camera((1200, 400), 0.04), overlays=list(sk.Overlay))
    engine.save(folder / "again")


def outcomes(edit, load, use):
    """Of many edits: whether some were refused, and some ran."""
    found, faults = set(), {}
    for seed in range(EDITS):
        done = edit(random.Random(seed))
        try:
            try:
                loaded = load()
            except sk.ShardkitError:
                found.add("refused")
            else:
                use(loaded)
                found.add("ran")
        except Exception as error:
            faults.setdefault(f"{type(error).__name__}: {str(error)[:150]}", (seed, done))
    assert not faults, "\n".join(f"{edit}: {fault}" for fault, edit in faults.items())
    return found


@pytest.mark.slow
@pytest.mark.parametrize("within", ["stores", "the rest"])
def test_a_checkpoint(tmp_path, within):
    engine, bad = battle(), tmp_path / "bad"
    engine.despawn_all(
        [entity for entity, own in engine.query(sk.Piece) if own.source != entity][3:]
    )
    engine.destruction.carve((2730, 570), 30)
    engine.save(tmp_path / "good")
    skipped = {"types", "root"}
    skipped |= engine.snapshot().data.keys() - {"stores"} if within == "stores" else {"stores"}
    engine.clear()
    empty = engine.snapshot()

    def load():
        engine.restore(empty)
        try:
            engine.restore(bad)
        except sk.CheckpointError:
            assert engine.state_hash() == empty.digest()
            raise

    assert outcomes(
        lambda chance: spoil_archive(tmp_path / "good", bad, "state", chance, skipped),
        load,
        lambda _: play(engine, tmp_path),
    ) == {"refused", "ran"}


@pytest.mark.slow
@pytest.mark.parametrize("part", ["log", "segments"])
def test_a_recording(scenes, tmp_path, part):
    with sk.Engine.from_file(scenes / "two_guns.yaml") as engine, engine.record(tmp_path / "good"):
        engine.process_event(pygame.event.Event(pygame.MOUSEMOTION, pos=(30, 40)))
        engine.step(2)
        engine.destruction.explode((800, 400), 20)
        engine.set("lamp/body.velocity", (engine.random().random(), 0))
        engine.step(2)

    def load():
        with sk.Replay(tmp_path / "bad", simulate=part == "log") as replay:
            replay.step(9)
            replay.engine.draw(pygame.Surface((40, 40)))
            replay.seek(1)
            replay.verify()

    def edit(chance):
        done = []

        def change(instalments):
            with np.errstate(invalid="ignore", over="ignore"):
                done.append(spoil(chance.choice(instalments)[part], chance))

        edited_recording(tmp_path / "good", tmp_path / "bad", change)
        return done

    assert outcomes(edit, load, lambda _: None) == {"refused", "ran"}


def test_a_recording_of_format_2_whose_frames_are_edited(repository, tmp_path):
    good = repository / "tests" / "released" / "7812f0f" / "calm.replay"
    spoil_archive(good, tmp_path / "bad", "frames", random.Random(0))
    with pytest.raises(sk.CheckpointError, match="its frames have been edited"):
        sk.Replay(tmp_path / "bad")


@pytest.mark.slow
def test_an_asset(tmp_path):
    region = {"box": [30, 60], "at": [15, 0], "material": "metal", "joint": "pivot"}
    build_asset(box(60, 60), chunks=5, levels=[2], anchor="left", regions=[region]).save(
        tmp_path / "good.npz"
    )

    def edit(chance):
        with np.load(tmp_path / "good.npz") as file:
            arrays = dict(file)
        header = json.loads(arrays.pop("header").tobytes())
        done = spoil(header if chance.random() < 0.4 else arrays, chance)
        arrays = {name: own for name, own in arrays.items() if isinstance(own, np.ndarray)}
        np.savez(
            tmp_path / "bad.npz",
            header=np.frombuffer(json.dumps(header).encode(), np.uint8),
            **arrays,
        )
        return done

    def load():
        engine = sk.Engine()
        engine.spawn(destructible={"asset": tmp_path / "bad.npz", "stress": True})
        return engine

    assert outcomes(edit, load, lambda engine: play(engine, tmp_path)) == {"refused", "ran"}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["yard.tmj", "yard.tmx", "art/tiles.tsx", "art/box.tx"])
def test_a_map(repository, tmp_path, name):
    folder = shutil.copytree(repository / "tests" / "maps", tmp_path / "maps")
    text = (folder / name).read_text()

    def edit(chance):
        if name.endswith(".tmj"):
            done = spoil(data := json.loads(text), chance)
            (folder / name).write_text(json.dumps(data))
            return done
        found = chance.choice(list(re.finditer(r'\w+="([^"]*)"', text)))
        junk = chance.choice(JUNK)
        (folder / name).write_text(f"{text[: found.start(1)]}{junk}{text[found.end(1) :]}")
        return f"{found[0]} = {junk}"

    scene = folder / (name if name.startswith("yard") else "yard.tmx")
    assert outcomes(
        edit,
        lambda: sk.Engine.from_file(scene, plugins=[workshop]),
        lambda own: play(own, tmp_path),
    ) == {"refused", "ran"}
