import random

import pygame
import pytest
import yaml
from gestures import Hands
from workshop import workshop

from shardkit import Engine, ShardkitError
from shardkit.engine.inspector.edits import Edits

SCENE = """
settings: {gravity: [0, 0]}
entities:
  crate:
    transform: {position: [200, 200]}
    shape: {box: [60, 60]}
    body: {mass: 2}
    children:
      flag: {transform: {position: [0, -60]}, shape: {box: [10, 10]}}
  smoke: {transform: {position: [400, 300]}, emitter: {rate: 20}}
  turret:
    transform: {position: [600, 500]}
    subsystems:
      cannon:
        gunner: {type: gunner, target: crate, hold: true}
        gun: {type: cutter, aim: {from: gunner.aim}}
"""


class Desk(Hands):
    def __init__(self, engine):
        self.engine, self.inspector = engine, engine.inspector()
        self.surface = pygame.Surface((1280, 1400), depth=32)
        super().__init__(engine.process_event, self._frame)
        self.wait()

    def _frame(self):
        self.engine.update(1 / 60)
        self.surface.fill("black")
        self.engine.draw(self.surface)

    def press(self, name):
        self.click(self.inspector.widget(name).center)

    def enter(self, path, text):
        self.press(path)
        self.type(text)


@pytest.fixture
def desk(load):
    return Desk(load(SCENE))


def test_a_click_or_the_tree_selects_and_shows_parts_ports_and_repositories(desk):
    desk.click((210, 190))
    assert desk.inspector.selected == desk.engine.entity("crate")
    desk.press("entity turret")
    shown = ("turret/cannon/gun.range", "turret/cannon/weapon.ammo", "turret/cannon/gun.fire")
    assert all(map(desk.inspector.widget, shown))
    assert desk.inspector.widget("turret/cannon/gun.aim") is None  # it is linked


def test_a_typed_value_is_set_undone_and_redone(desk):
    desk.press("entity crate")
    desk.enter("crate/body.mass", "7.5")
    masses = [desk.engine.get("crate/body.mass")]
    for act in (lambda: desk.key(pygame.K_z, pygame.KMOD_CTRL), lambda: desk.press("redo")):
        act()
        masses.append(desk.engine.get("crate/body.mass"))
    assert masses == [7.5, 2, 7.5]


@pytest.mark.parametrize("text", ["-1", "heavy", "[1", "nan"])
def test_a_bad_value_is_refused_under_its_field(text, desk):
    desk.press("entity crate")
    below = desk.inspector.widget("crate/body.friction").top
    desk.enter("crate/body.mass", text)
    assert desk.engine.get("crate/body.mass") == 2
    assert desk.inspector.widget("crate/body.friction").top > below
    assert yaml.safe_load(desk.inspector.tuned()) == {}


def test_a_range_is_a_slider_and_one_drag_is_one_edit(desk):
    desk.press("entity crate")
    before, slider = (
        desk.engine.get("crate/body.elasticity"),
        desk.inspector.widget("crate/body.elasticity slider"),
    )
    desk.drag(slider.center, (slider.right + 50, slider.centery))
    assert desk.engine.get("crate/body.elasticity") == 10
    desk.press("undo")
    assert desk.engine.get("crate/body.elasticity") == before


def test_a_flag_is_a_checkbox_and_a_choice_goes_round(desk):
    desk.press("entity crate")
    desk.press("crate/body.sensor")
    desk.press("crate/body.type")
    assert (desk.engine.get("crate/body.sensor"), desk.engine.get("crate/body.type")) == (
        True,
        "static",
    )


@pytest.mark.parametrize(("name", "place"), [("crate", (200, 200)), ("smoke", (400, 300))])
def test_a_body_or_an_emitter_is_dragged(name, place, desk):
    desk.drag(place, (100, 640))
    assert desk.engine.get(f"{name}/transform.position") == pytest.approx((100, 640))
    desk.inspector.undo()
    assert desk.engine.get(f"{name}/transform.position") == pytest.approx(place)


def test_the_export_merges_into_the_scene_and_overwrites_nothing(desk, tmp_path):
    desk.inspector.export_path = tmp_path / "tuned.yaml"
    desk.inspector.export_path.write_text("mine")
    desk.enter("settings.gravity", "0, 50")
    desk.press("entity turret")
    desk.enter("turret/cannon/gun.range", "250")
    desk.press("export")
    assert desk.inspector.export_path.read_text() == "mine"
    assert yaml.safe_load((tmp_path / "tuned-2.yaml").read_text()) == {
        "settings": {"gravity": [0, 50]},
        "entities": {"turret": {"subsystems": {"cannon": {"gun": {"range": 250}}}}},
    }


def test_the_timeline_pauses_at_a_keyframe(desk):
    desk.wait(60)
    desk.press("timeline")
    assert (desk.engine.tick, desk.engine.paused) == (30, True)


def test_overlays_are_drawn_and_systems_are_timed(desk):
    desk.press("overlays and times")
    outline = desk.surface.subsurface((160, 160, 80, 80))
    plain = pygame.image.tobytes(outline, "RGB")
    desk.press("shapes")
    assert pygame.image.tobytes(outline, "RGB") != plain
    assert desk.engine.time_systems()["physics"] > 0


def test_hidden_it_takes_no_event_and_looking_changes_no_state(desk, load):
    desk.press("entity turret")
    desk.key(pygame.K_F1)
    assert not desk.send(pygame.MOUSEBUTTONDOWN, pos=(1200, 20), button=1)
    unwatched = load(SCENE)
    unwatched.step(desk.engine.tick)
    for key in ("components", "subsystems"):
        assert desk.engine.snapshot().data[key] == unwatched.snapshot().data[key]


@pytest.mark.slow
def test_any_text_in_any_field_of_any_entity_leaves_a_world_that_saves(scenes, tmp_path):
    desk = Desk(Engine.from_file(scenes / "everything.yaml", plugins=[workshop]))
    desk.engine.paused, rng, edits = True, random.Random(1), 0
    for entity in desk.engine.entities():
        desk.inspector.select(entity)
        desk.wait()
        paths = [info.path for info in desk.engine.inspect(desk.engine.path(entity))]
        for path in rng.sample(paths, min(len(paths), 2)):
            if desk.inspector.widget(path):
                desk.enter(path, rng.choice(["0", "3", "1,2", "~", "{", "x"]))
                desk.key(pygame.K_ESCAPE)
                edits += 1
    desk.engine.save(tmp_path / "save")
    assert edits > 10
    assert yaml.safe_load(desk.inspector.tuned())["entities"]


def test_a_hidden_inspector_leaves_the_hosts_own_timing_on(desk):
    desk.inspector.visible = False
    desk.wait()
    assert not desk.engine.time_systems()
    desk.wait()
    assert desk.engine.time_systems()["physics"] > 0


def test_it_draws_again_after_pygame_has_been_quit(engine):
    engine.inspector()
    for name in ("first", "second"):
        engine.spawn(name=name)
        engine.draw(screen := pygame.Surface((800, 600)))
        pygame.quit()
    assert engine.inspector().widget("entity second").colliderect(screen.get_rect())


def test_a_redo_ends_the_edit_in_progress(desk):
    edits = Edits(desk.engine)
    edits.set("crate/body.mass", 3)
    edits.redo()
    edits.set("crate/body.mass", 4)
    edits.undo()
    assert desk.engine.get("crate/body.mass") == 3


def test_save_writes_the_tuned_fields_and_nothing_else_of_the_running_game(desk, tmp_path):
    (scene,) = tmp_path.glob("*.yaml")
    before = scene.read_text()
    assert desk.inspector.save() == []
    desk.inspector.select(desk.engine.entity("crate"))
    desk.wait()
    desk.enter("crate/body.mass", "7")
    desk.engine.set("crate/body.velocity", (50, 0))
    desk.wait(5)
    assert desk.inspector.save() == [scene]
    assert scene.read_text() == before.replace("mass: 2", "mass: 7")
    desk.inspector.undo()
    desk.key(pygame.K_s, pygame.KMOD_LCTRL)
    assert scene.read_text() == before


def test_save_objects_once_to_a_clash_and_to_what_no_scene_can_hold(desk, tmp_path):
    (scene,) = tmp_path.glob("*.yaml")
    for name in "crate", "stray":
        if name == "stray":
            desk.engine.spawn(name=name, shape={"circle": 5}, body={})
        desk.inspector.select(desk.engine.entity(name))
        desk.wait()
        desk.enter(f"{name}/body.mass", "7")
    theirs = scene.read_text().replace("mass: 2", "mass: 3").replace("rate: 20", "rate: 30")
    scene.write_text(theirs)
    with pytest.raises(
        ShardkitError, match=r"(?s)changed in the file too.*made by the running game"
    ):
        desk.inspector.save()
    assert scene.read_text() == theirs
    desk.inspector.save()
    assert scene.read_text() == theirs.replace("mass: 3", "mass: 7")
