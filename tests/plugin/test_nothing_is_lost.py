"""A save is never spoiled, and no file or terminal is harmed."""

import os
import subprocess
import sys
import threading
import unicodedata
from dataclasses import dataclass

import numpy as np
import pygame
import pytest
from mirrors import Party, assert_in_step
from props import ball, block, hashes
from solidity import assert_colliders_cover_chunks

import shardkit as sk
from shardkit import Engine
from shardkit.cli import main
from shardkit.psr.files import replacing

SCENE = "entities:\n  ball: {shape: {circle: 5}, body: {}, sprite: {image: dot.png}}\n"
NFC, NFD = (unicodedata.normalize(form, "caf\u00e9") for form in ("NFC", "NFD"))


@pytest.fixture
def level(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    dot = pygame.Surface((20, 20))
    dot.fill("red")
    pygame.image.save(dot, tmp_path / "dot.png")
    write(SCENE, "part.yaml")
    write("def plugin(app): ...", "rules_of_mine.py")
    return write("include: part.yaml", "level.yaml")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda engine: vars(engine.settings).update(substeps=0),
        lambda engine: setattr(engine.component(1, sk.Destructible), "material", "mithril"),
        lambda engine: setattr(engine.component(1, sk.Piece), "actor", 7),
        lambda engine: engine.component(1, sk.Collider).parts.update({((0, 0),): None}),
    ],
)
@pytest.mark.parametrize("sync", [False, True])
def test_a_save_that_would_not_load_replaces_nothing(engine, tmp_path, spoil, sync):
    block(engine, (0, 0))
    engine.save(tmp_path / "slot")
    good = (tmp_path / "slot").read_bytes()
    spoil(engine)
    with pytest.raises(sk.CheckpointError, match="it was not saved, because it would not load"):
        engine.save(tmp_path / "slot", sync)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [good]
    assert engine.physics.body_count == 1


@pytest.mark.parametrize("where", ["hook", "part", "store"])
def test_a_sync_that_fails_leaves_the_game_running(engine, tmp_path, where):
    def fail_in(place):
        if engine.restoring and place == where:
            raise ValueError("not now")

    @dataclass
    class Touchy(sk.Actuator):
        def init(self):
            fail_in("part")

    class Shelf:
        def save(self):
            return 1

        def prepare(self, data):
            return lambda: fail_in("store")

        def clear(self): ...

    engine.register_part("touchy", Touchy)
    engine.register_store("shelf", Shelf())
    engine.watch(sk.Shape, added=lambda *_: fail_in("hook"))
    rock = ball(
        engine, (0, 0), subsystems={"a": {"touchy": {"type": "touchy"}, "timer": {"type": "timer"}}}
    )
    before = engine.state_hash()
    with pytest.raises((ValueError, sk.PartError), match="not now"):
        engine.save(tmp_path / "slot", sync=True)
    assert engine.state_hash() == before
    engine.step(10)
    assert engine.component(rock, sk.Transform).position.y > 5


@pytest.mark.parametrize("end", ["despawn", "carve", "remove", "reset"])
def test_a_stressed_structure_leaves_nothing_in_a_save(engine, tmp_path, end):
    tower = block(engine, (0, 0), (40, 120), anchor="bottom", stress=True)
    engine.step(5)
    {
        "despawn": lambda: engine.despawn(tower),
        "carve": lambda: (engine.destruction.carve((0, 0), 200), engine.step()),
        "remove": lambda: engine.remove_component(tower, sk.Destructible),
        "reset": lambda: engine.reset(tower),
    }[end]()
    engine.save(tmp_path / "slot", sync=True)
    assert sk.Engine.from_checkpoint(tmp_path / "slot").state_hash() == engine.state_hash()


@pytest.mark.slow
def test_a_checkpoint_holds_what_is_left_and_not_all_that_was_cut_away(tmp_path):
    def dug(radii):
        engine = sk.Engine()
        engine.particles.enabled = False
        ground = block(engine, (0, 0), (600, 300), chunks=20, anchor="bottom", stress=True)
        ball(engine, (150, -200), joint={"type": "pin", "b": ground, "b_at": (95, -149)})
        for radius in radii:
            engine.destruction.carve((0, -150), radius)
            engine.step()
        engine.save(tmp_path / "slot", sync=True)
        return engine, (tmp_path / "slot").stat().st_size

    once = dug([90])[1]
    engine, in_bites = dug(np.linspace(20, 90, 120))
    assert in_bites < 2 * once
    loaded = sk.Engine.from_checkpoint(tmp_path / "slot")
    loaded.particles.enabled = False
    for each in (engine, loaded):
        each.destruction.slice((93, -200), (200, -50))
    assert hashes(engine, 20) == hashes(loaded, 20)
    assert_colliders_cover_chunks(loaded)


def test_a_mirror_takes_a_box_that_follows_a_long_polygon(engine):
    engine.spawn(name="rock", shape={"polygon": [sk.Vec2(30, 0).rotated(40 * n) for n in range(9)]})
    party = Party(engine)
    mirror = party.join()
    engine.set("rock/shape.box", (10, 10))
    party.step()
    assert_in_step(engine, mirror)


@pytest.mark.parametrize(
    "command",
    [
        "run level.yaml --save level.yaml",
        "run level.yaml --save ./sub/../part.yaml",
        "run level.yaml --screenshot dot.png",
        "run level.yaml --npz link.yaml",
        "run level.yaml --plugin rules_of_mine.py --save rules_of_mine.py",
        "run level.yaml --gif out --npz out",
        "run slot --screenshot slot",
        "replay run --npz run",
        "replay run --gif dot.png",
        "fracture dot.png --preview dot.png",
        "fracture dot.png --save dot.png",
    ],
)
def test_no_command_writes_over_what_it_reads(level, tmp_path, capsys, command):
    (tmp_path / "sub").mkdir()
    os.link(level, tmp_path / "link.yaml")
    with sk.Engine.from_file(level) as engine, engine.record("run"):
        engine.save("slot")
    before = {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()}
    sys.modules.pop("rules_of_mine", None)
    assert main(command.split()) == 2
    assert "choose another name" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()} == before


def test_a_checkpoint_may_be_moved_on_in_place_and_a_scene_may_not_be_saved_over(level):
    engine = sk.Engine.from_file(level)
    for write in (engine.save, engine.record):
        with pytest.raises(sk.CheckpointError, match="the world was read from this file"):
            write("part.yaml")
    engine.save("slot")
    assert main(["run", "slot", "--ticks", "3", "--save", "slot"]) == 0
    assert sk.Engine.checkpoint_info("slot").tick == 3


def test_what_killed_writers_left_is_swept_and_a_living_writers_file_is_not(tmp_path):
    strangers = [tmp_path / ".notes.0123abcd.tmp", tmp_path / "slot.tmp"]
    for path in (*strangers, tmp_path / ".slot.0123abcd.tmp", tmp_path / ".shardkit-89abcdef.tmp"):
        path.touch()

    def write_another():
        with replacing(tmp_path / "other") as file:
            file.write(b"2")

    with replacing(tmp_path / "slot") as file:
        (thread := threading.Thread(target=write_another)).start()
        thread.join()
        file.write(b"1")
    assert set(tmp_path.iterdir()) == {*strangers, tmp_path / "slot", tmp_path / "other"}


@pytest.mark.parametrize(
    "scene",
    [
        '"a\\e[2Jb": {shape: {circle: -1}}',
        '"a\\e[2Jb": {shape: {box: [9, 9]}, destructible: {stress: true, chunks: 1}}',
        'a: {sprite: {image: "\\e[2J\\u202e.png"}}',
        'a: {prefab: "\\x9b2J"}',
    ],
)
def test_control_characters_from_a_file_are_shown_escaped(write, capsys, scene):
    main(["check", str(write(f"entities:\n  {scene}"))])
    said = "".join(capsys.readouterr())
    assert "2J" in said
    assert said.replace("\n", "").isprintable()


@pytest.mark.slow
def test_a_closed_pipe_and_a_narrow_code_page_end_without_a_traceback():
    command, pipes = (
        [sys.executable, "-m", "shardkit"],
        dict.fromkeys(("stdout", "stderr"), subprocess.PIPE),
    )
    with subprocess.Popen([*command, "schema"], **pipes) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
    run = subprocess.run(
        [*command, "reference"], env=os.environ | {"PYTHONIOENCODING": "ascii"}, **pipes
    )
    assert (run.returncode, run.stderr) == (0, b"")
    assert b"px/s\\xb2" in run.stdout


@pytest.mark.parametrize(("written", "asked"), [(NFC, NFD), (NFD, NFC)], ids=["NFC", "NFD"])
def test_a_name_is_found_in_either_unicode_form_and_stays_as_it_was_written(load, written, asked):
    engine = load(
        f"""
        materials:
          {written}: {{density: 1}}
        prefabs:
          {written}: {{shape: {{box: [2, 2]}}, body: {{material: {asked}}}, tags: {written}}}
        entities:
          {written}:
            prefab: {asked}
            subsystems: {{{written}: {{{written}: {{type: adder, start: 3}}}}}}
          rope: {{joint: {{a: {asked}}}}}
        """
    )
    entity = engine.entity(asked)
    assert (engine.name(entity), engine.tagged(asked)) == (written, [entity])
    assert engine.get(f"{asked}/body.mass") == 4
    assert engine.get(f"{asked}/{asked}/{asked}.start") == 3
    assert engine.get("rope/joint.a") == entity
    with pytest.raises(sk.SceneError, match="there is already an entity named"):
        engine.spawn(name=asked)


def test_two_keys_that_differ_only_in_unicode_form_are_given_twice(refusal):
    assert "is given twice" in refusal(f"entities:\n  {NFC}: {{}}\n  {NFD}: {{}}")


def test_a_destructible_that_weighs_next_to_nothing_still_saves(tmp_path):
    engine = Engine(settings={"pixels_per_unit": 1e-3})
    speck = engine.spawn(shape={"box": (1e-4, 1e-4)}, destructible={"chunks": 1})
    engine.save(tmp_path / "save")
    assert Engine.from_checkpoint(tmp_path / "save").get(f"{speck}/body.mass") == 1e-12
