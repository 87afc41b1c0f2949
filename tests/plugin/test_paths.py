"""Whatever reads or writes a user's path uses the file that the system would open for it."""

import os
import stat
from pathlib import Path

import numpy as np
import pygame
import pytest
from PIL import Image
from props import ball

import shardkit as sk
from shardkit.cli import main
from shardkit.systems.fracture import Asset, box, build_asset

pytestmark = pytest.mark.skipif(os.name != "posix", reason="links and modes are those of POSIX")
SCENE = "entities:\n  ball: {shape: {circle: 5}, body: {}, sprite: {image: dot.png}}\n"


def write_checkpoint(path, meanwhile):
    with sk.Engine() as engine, engine.batch():
        engine.save(path)
        meanwhile()


def write_recording(path, meanwhile):
    with sk.Engine() as engine, engine.record(path):
        meanwhile()
        engine.step(2)


def write_recording_at_its_close(path, meanwhile):
    with sk.Engine() as engine:
        recorder = engine.record("first name")
        engine.step(2)
        with engine.batch():
            recorder.close(path)
            meanwhile()


def write_gif(path, meanwhile):
    with sk.GifWriter(path) as gif:
        gif.add(pygame.Surface((8, 8)))
        meanwhile()


def write_poses(path, meanwhile):
    with sk.Engine() as engine, sk.PoseWriter(path) as poses:
        poses.add(engine)
        meanwhile()


def write_asset(path, _):
    build_asset(box(20, 20), chunks=2).save(path)


def command(line):
    def write(path, _):
        if main(line.format(path).split()):
            raise sk.ShardkitError("the command refused")

    return write


def read_picture(path):
    Image.open(path).close()


def read_arrays(path):
    np.load(path).close()


WRITERS = {
    "save": (write_checkpoint, sk.Engine.from_checkpoint),
    "record": (write_recording, sk.Replay),
    "Recorder.close": (write_recording_at_its_close, sk.Replay),
    "GifWriter": (write_gif, read_picture),
    "PoseWriter": (write_poses, read_arrays),
    "Asset.save": (write_asset, Asset.load),
    "--save": (command("run level.yaml --ticks 0 --save={}"), sk.Engine.checkpoint_info),
    "--screenshot": (command("run level.yaml --ticks 0 --screenshot={}"), read_picture),
    "--npz": (command("run level.yaml --ticks 0 --npz={}"), read_arrays),
}
SPELLINGS = {
    "out": "work/out",
    "link": "far/target",
    "shortcut/../out": "far/out",
    "shortcut/../deep/../../work/link": "far/target",
    "~/out": "home/out",
    "~draft": "work/~draft",
}
"""Each path as a user in `work` may write it, and the file that it means."""

each_writer = pytest.mark.parametrize(("write_to", "read"), WRITERS.values(), ids=WRITERS)


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    for name in ("work", "far/deep", "home", "elsewhere"):
        (tmp_path / name).mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    Path("link").symlink_to("../far/target")
    Path("shortcut").symlink_to("../far/deep")
    Path("level.yaml").write_text(SCENE)
    pygame.image.save(pygame.Surface((8, 8)), "dot.png")


def files_in(folder):
    found = (path for path in folder.rglob("*") if not path.is_symlink())
    return {path: path.read_bytes() for path in found if path.is_file()}


@pytest.mark.slow_after_the_first
@each_writer
def test_a_file_is_written_where_its_path_led_when_it_was_given(tmp_path, write_to, read):
    for spelling, meant in SPELLINGS.items():
        before = files_in(tmp_path)
        write_to(spelling, lambda: os.chdir(tmp_path / "elsewhere"))
        os.chdir(tmp_path / "work")
        assert files_in(tmp_path).keys() - before.keys() == {tmp_path / meant}, spelling
        read(tmp_path / meant)
        (tmp_path / meant).unlink()
    assert Path("link").is_symlink()


@each_writer
def test_a_replaced_file_keeps_its_link_and_its_permissions(tmp_path, write_to, read):
    target = tmp_path / "far/target"
    target.write_text("earlier")
    for mode in (0o600, 0o664):
        target.chmod(mode)
        write_to("link", lambda: None)
        assert stat.S_IMODE(target.stat().st_mode) == mode
    assert Path("link").is_symlink()
    read(target)


@each_writer
def test_what_is_no_ordinary_file_is_not_replaced(write_to, read):
    os.mkfifo("pipe")
    Path("loop").symlink_to("loop")
    for name in ("pipe", "loop", "shortcut", "missing/out"):
        with pytest.raises(sk.ShardkitError):
            write_to(name, lambda: None)
    assert Path("pipe").is_fifo()
    assert Path("loop").is_symlink()


def test_a_read_only_file_is_not_replaced(engine):
    Path("slot").write_text("earlier")
    Path("slot").chmod(0o444)
    if os.access("slot", os.W_OK):
        pytest.skip("this user may write any file")
    with pytest.raises(sk.CheckpointError, match="it is read-only"):
        engine.save("slot")
    assert Path("slot").read_text() == "earlier"


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_path_reads_what_it_wrote(engine, tmp_path, spelling):
    with engine.record(spelling):
        engine.step(3)
    assert sk.Replay(spelling).length == 3
    assert main(["replay", spelling, "--verify"]) == 0
    engine.save(spelling)
    assert sk.Engine.checkpoint_info(spelling).tick == 3
    assert main(["run", spelling, "--ticks", "0"]) == 0
    ball(engine, (0, 0))
    with engine.batch():
        engine.restore(spelling)
        os.chdir(tmp_path / "elsewhere")
    assert engine.entities() == []


@pytest.mark.parametrize(
    "spelling", ["alias", "shortcut/../../work/level.yaml", "~/../work/dot.png"]
)
def test_the_worlds_own_files_are_known_by_any_spelling(tmp_path, spelling):
    Path("alias").symlink_to("dot.png")
    engine, before = sk.Engine.from_file("level.yaml"), files_in(tmp_path)
    for write_to in (engine.save, engine.record):
        with pytest.raises(sk.CheckpointError, match="the world was read from this file"):
            write_to(spelling)
    assert main(["run", "level.yaml", "--screenshot", spelling]) == 2
    assert files_in(tmp_path) == before


def test_an_image_outside_a_linked_scene_folder_is_guarded_too(tmp_path):
    (tmp_path / "far/deep/level.yaml").write_text(SCENE.replace("dot", f"{tmp_path}/work/dot"))
    engine = sk.Engine.from_file("shortcut/level.yaml")
    with pytest.raises(sk.CheckpointError, match="the world was read from this file"):
        engine.save("dot.png")
    assert main(["run", "shortcut/level.yaml", "--screenshot", "dot.png"]) == 2


def test_two_outputs_cannot_meet_in_a_file_that_is_yet_to_be_written(capsys):
    assert main(["run", "level.yaml", "--npz", "link", "--save", "shortcut/../target"]) == 2
    assert "--npz writes that file" in capsys.readouterr().err
