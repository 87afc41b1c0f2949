"""The editor and a text editor share the files, and no edit is dropped without a word."""

import json
import os
import random
import shutil
from pathlib import Path

import pygame
import pytest

from shardkit import Engine
from shardkit.demo.levels import scene_of
from shardkit.demo.window import window
from shardkit.editor import edit

LEVEL = """include: props
entities:
  # the first
  box: {prefab: crate, transform: {position: [0, 0]}}
  keg: {prefab: keg, transform: {position: [200, 0]}}
"""


def write(desk, text):
    desk.path.write_text(text)
    os.utime(desk.path, ns=(0, desk.path.stat().st_mtime_ns + 10**9))
    desk.wait(8)


def test_a_save_with_no_edits_writes_nothing(desk_for):
    desk = desk_for(LEVEL)
    stamp = desk.path.stat()
    desk.move((0, 0), (50, 0))
    desk.control("z")
    desk.control("s")
    assert desk.path.stat() == stamp
    desk.send(pygame.QUIT)
    assert not desk.editor.is_open


def test_a_change_elsewhere_in_the_file_is_merged_and_outlasts_an_undo(desk_for):
    desk = desk_for(LEVEL)
    desk.move((0, 0), (50, 0))
    theirs = LEVEL.replace("[200, 0]", "[300, 0]")
    write(desk, theirs)
    assert desk.editor.question is None
    assert desk.engine.get("keg/transform.position") == (300, 0)
    assert desk.text == theirs.replace("[0, 0]", "[50, 0]")
    desk.control("z")
    assert desk.text == theirs


@pytest.mark.parametrize(("answer", "x"), [("keep my edits", 50), ("take the file", -70)])
def test_a_clash_is_asked_about_even_at_the_moment_of_saving(desk_for, answer, x):
    desk = desk_for(LEVEL)
    desk.move((0, 0), (50, 0))
    theirs = LEVEL.replace("[0, 0]", "[-70, 0]").replace("first", "only one")
    desk.path.write_text(theirs)
    desk.control("s")
    assert desk.path.read_text() == theirs
    desk.press(answer)
    desk.control("s")
    assert desk.path.read_text() == theirs.replace("-70", str(x))
    desk.control("z")
    assert ("[50, 0]" in desk.text) == (answer == "take the file")


def test_a_change_that_breaks_the_edits_is_asked_about(desk_for):
    desk = desk_for(LEVEL)
    desk.place("rope", (200, 0))
    write(desk, LEVEL.replace("keg: {", "barrel: {").replace("# the first", "# x\n  # y"))
    assert "changed outside the editor" in desk.editor.question.text


@pytest.mark.parametrize(
    ("answer", "is_open", "is_saved"),
    [
        ("save and close", False, True),
        ("close without saving", False, False),
        ("go on editing", True, False),
    ],
)
def test_closing_with_unsaved_edits_asks(desk_for, answer, is_open, is_saved):
    desk = desk_for(LEVEL)
    desk.move((0, 0), (50, 0))
    desk.key(pygame.K_F6)
    desk.send(pygame.QUIT)
    desk.wait()
    assert desk.editor.is_open
    desk.press(answer)
    assert (desk.editor.is_open, "[50, 0]" in desk.path.read_text()) == (is_open, is_saved)


@pytest.mark.parametrize("mistake", ["prefab: kge", "prefab: [keg"])
def test_mistakes_are_shown_by_line_and_stop_all_edits_until_they_are_mended(desk_for, mistake):
    broken = LEVEL.replace("prefab: keg", mistake)
    desk = desk_for(broken)
    assert desk.level.problems[0].place.line == 5
    assert desk.region("problems")
    for letter in "ads":
        desk.control(letter)
    desk.key(pygame.K_F6)
    assert desk.editor.sandbox is None
    assert desk.path.read_text() == desk.text == broken
    write(desk, LEVEL)
    assert desk.engine.get("keg/transform.position") == (200, 0)
    assert desk.region("place crate")
    assert not desk.region("problems")


def test_a_file_that_is_deleted_meanwhile_can_be_saved_again(desk_for):
    desk = desk_for(LEVEL)
    desk.path.unlink()
    desk.wait(8)
    desk.control("s")
    assert desk.path.read_text() == LEVEL


def test_an_edit_goes_into_the_included_file_that_has_the_entity(desk_for, tmp_path):
    (tmp_path / "part.yaml").write_text(LEVEL)
    desk = desk_for("include: part.yaml\n")
    desk.move((0, 0), (50, 0))
    desk.control("s")
    assert desk.path.read_text() == "include: part.yaml\n"
    assert (tmp_path / "part.yaml").read_text() == LEVEL.replace("[0, 0]", "[50, 0]")


def test_what_cannot_be_written_is_refused_when_it_is_tried(desk_for, tmp_path):
    shutil.copytree(Path(__file__).parents[2] / "examples" / "tiled_platformer", tmp_path / "game")
    tiled_map = next((tmp_path / "game").glob("*.tm[xj]")).name
    shared = "  a: {shape: {circle: 9}, transform: &here {position: [-900, 0]}}\n"
    text = f"include: game/{tiled_map}\nentities:\n{shared}  b: {{transform: *here}}\n"
    desk = desk_for(text)
    from_tiled = next(names for names in desk.level.placed.values() if names[0] not in "ab")
    for name, reason in (from_tiled[0], "only in Tiled"), ("a", "anchor shares this value"):
        desk.select(name)
        desk.key(pygame.K_LEFT)
        assert reason in desk.message
    assert desk.text == text
    assert desk.engine.get("a/transform.position") == (-900, 0)


def test_a_json_scene_stays_json(desk_for):
    scene = {"include": "props", "entities": {"box": {"prefab": "crate"}}}
    desk = desk_for(json.dumps(scene, indent=2))
    desk.place("hill", (0, 200))
    desk.select("box")
    desk.fill_in("box/destructible.chunks", "20")
    desk.control("s")
    assert json.loads(desk.path.read_text())["entities"]["box"]["destructible"] == {"chunks": 20}
    Engine.from_file(desk.path).close()


def test_an_interruption_leaves_the_edits_in_a_file_of_their_own(tmp_path, monkeypatch):
    def interrupt():
        raise KeyboardInterrupt

    scene = tmp_path / "level.yaml"
    scene.write_text(LEVEL)
    with window("test"), pytest.raises(KeyboardInterrupt):  # noqa: PT012
        pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=pygame.K_a, mod=pygame.KMOD_CTRL))
        pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=pygame.K_LEFT, mod=0))
        monkeypatch.setattr(pygame.display, "flip", interrupt)
        edit(scene)
    assert scene.read_text() == LEVEL
    moved = LEVEL.replace("[0, 0]", "[-1, 0]").replace("200", "199")
    assert (tmp_path / "level_unsaved.yaml").read_text() == moved


@pytest.mark.slow_after_the_first
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", [None, "castle", "planet", "dam", "crane", "ravine"])
def test_no_flurry_of_clicks_and_keys_crashes_it_and_all_of_it_can_be_undone(desk_for, name):
    chance = random.Random(str(name))
    text = f"include: {json.dumps(str(scene_of('kit')))}\n"
    if name:
        text = scene_of(name).read_text().replace("include: kit.yaml\n", text)
    desk = desk_for(text, at=(640, 360))
    desk.look_at((640, 360), zoom=0.6)
    words = ["3", "-1", "1e99", "", "wood", "[1, 2]", "{", "a/b", "null", "nan", "[[0, 0]]", "."]
    keys = [pygame.K_DELETE, pygame.K_END, pygame.K_e, pygame.K_UP, pygame.K_F2, pygame.K_ESCAPE]
    for _ in range(40 if name is None else 100):
        anywhere = [(chance.randrange(170, 930), chance.randrange(40, 650)) for _ in range(2)]
        grips = [desk.spot(grip.point) for grip in desk.editor.viewport._grips.all]
        widgets = [each for each in desk.editor.painter.regions if each.press]
        widgets = [each for each in widgets if each.name not in ("close", "save", "play  F6")]
        action = chance.randrange(8)
        if desk.editor._panel.entry.is_typing and action:
            desk.type(chance.choice(words))
        elif action < 2:
            desk.drag(chance.choice([*grips, anywhere[0]]), anywhere[1])
        elif action < 3:
            desk.click(anywhere[0])
        elif action < 6:
            desk.click(chance.choice(widgets).rect.move(-20, 0).center)
        elif action < 7:
            desk.key(chance.choice(keys))
        else:
            desk.control(chance.choice("addzy"))
        assert not desk.level.problems
    while desk.level.steps:
        desk.level.undo()
    assert desk.text == text
