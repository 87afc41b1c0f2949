"""A level is built with the mouse and the keys."""

import pygame
import pytest

import shardkit as sk
from shardkit import Engine, Vec2
from shardkit.editor.grips import Look

YARD = """include: props
entities:
  ground: {prefab: ground, transform: {position: [0, 130]}}  # its top is at 100
  box: {prefab: crate, transform: {position: [-100, 78]}}
  keg: {prefab: keg, transform: {position: [100, 82]}}
"""


def grips(desk, look):
    return [grip.point for grip in desk.editor.viewport._grips.all if grip.look is look]


def test_a_castle_on_a_hill_is_built_from_nothing_and_stands(desk_for):
    desk = desk_for()
    desk.place("ground", (0, 250))
    desk.place("hill", (3, 160))
    desk.place("tower", (-100, -20))
    desk.control("d")
    desk.move((0, 0), (100, 4))
    desk.press("place crate")
    desk.drag(desk.region("place crate").rect.center, desk.spot((0, 55)))
    assert desk.forecast().remarks["tower_2"] == "rests on hill"
    assert not desk.path.exists()
    desk.control("s")
    assert desk.path.read_text().startswith(
        "include: props\nentities:\n  ground: {prefab: ground, transform: {position: [0, 250]}}\n"
    )
    with Engine.from_file(desk.path) as game:
        places = [game.get(f"{name}/transform.position") for name in ("hill", "tower", "tower_2")]
        assert places == [(0, 150), (-100, -30), (100, -30)]
        game.step(90)
        assert game.get("tower_2/destructible.integrity") == 1


def test_a_drag_snaps_to_the_grid_and_the_ground_unless_control_is_held(desk_for):
    desk = desk_for(YARD)
    desk.move((-100, 78), (-187, -41))
    assert desk.engine.get("box/transform.position") == (-190, -40)
    desk.move((-190, -40), (98, 34))
    assert desk.engine.get("box/transform.position") == (100, 42)  # on the keg
    desk.send(pygame.KEYDOWN, key=pygame.K_LCTRL, mod=0)
    desk.move((100, 42), (-33, 71))
    desk.send(pygame.KEYUP, key=pygame.K_LCTRL, mod=0)
    assert desk.text == YARD.replace("[-100, 78]", "[-33, 71]")
    desk.key(pygame.K_END)
    desk.key(pygame.K_LEFT)
    assert desk.text == YARD.replace("[-100, 78]", "[-34, 78]")
    for _ in range(5):
        desk.control("z")
    assert desk.text == YARD
    assert desk.engine.get("box/transform.position") == (-100, 78)
    desk.control("y")
    assert desk.engine.get("box/transform.position") == (-190, -40)


def test_a_box_selects_several_and_their_joint_is_moved_copied_and_deleted_with_them(desk_for):
    rope = "  rope: {joint: {type: slide, a: box, b: keg, at: [-90, 70], b_at: [95, 70]}}\n"
    desk = desk_for(YARD + rope)
    desk.move((-200, -50), (200, 105))
    desk.move((-100, 78), (-100, -22))
    assert desk.engine.get("rope/joint.at") == (-90, -28)
    desk.control("d")
    copy = desk.engine.component(desk.engine.entity("rope_2"), sk.Joint)
    assert [desk.engine.path(copy.a), desk.engine.path(copy.b)] == ["box_2", "keg_2"]
    assert copy.at.x == pytest.approx(-90 + 237)
    desk.control("z")
    assert "_2" not in desk.text
    desk.select("box")
    desk.key(pygame.K_DELETE)
    assert sorted(desk.level.placed.values()) == [("ground",), ("keg",)]


def test_grips_resize_and_turn(desk_for):
    desk = desk_for(YARD)
    desk.click(desk.spot((-100, 78)))
    desk.move((-69, 78), (9, 78))
    assert desk.engine.bounds(desk.engine.entity("box")) == pytest.approx((-122, 56, 0, 100))
    desk.move(grips(desk, Look.TURN)[0], (-61 + 100, 78 - 95))
    assert "[-61, 78], angle: 45}, shape: {box: [122, 44]}}" in desk.text


def test_a_resized_cart_keeps_its_wheels_under_it(desk_for):
    desk = desk_for("include: vehicles\nentities:\n  cart: {prefab: cart}\n")
    desk.select("cart")
    desk.move((49, 8), (129, 8))
    assert desk.engine.get("cart/shape.box") == pytest.approx((152, 20), abs=0.1)
    assert desk.engine.get("cart/front/transform.position") == pytest.approx((54, 14), abs=0.1)


def test_corners_stops_anchors_and_joint_ends_are_dragged(desk_for):
    desk = desk_for(YARD)
    desk.place("ledge", (0, -100))
    desk.press("add")
    desk.press("corners")
    desk.move((80, -110), (100, -150))
    desk.move((0, -90), (0, -50))
    desk.move((-80, -90), (-80, -110))
    assert desk.engine.get("ledge/shape.polygon") == ((-80, -10), (100, -50), (80, 10), (0, 50))

    desk.place("lift", (-250, 0))
    desk.move((-250, -160), (-200, -200))
    desk.move(grips(desk, Look.MORE)[-1], (0, -200))
    assert desk.engine.get("lift/mover.path") == ((50, -200), (250, -200))

    desk.select("box")
    desk.press("add")
    desk.press("anchor area")
    desk.move(grips(desk, Look.ANCHOR)[0], (-100, 60))
    desk.move(grips(desk, Look.ANCHOR)[1], (-90, 70))
    assert "anchor: [{box: [20, 20], at: [0, -18]}]" in desk.text

    desk.place("rope", (100, 80))
    desk.move((100, -40), (20, -90))
    assert desk.engine.get("rope/joint.b") == desk.engine.entity("ledge")
    assert desk.engine.get("rope/joint.b_at") == (20, -90)


def test_a_copy_of_a_repeat_or_of_a_prefab_gets_an_override(desk_for):
    text = """include: stock
entities:
  row: {prefab: crate, repeat: {count: 3, step: [50, 0]}}
  cart: {prefab: cart, transform: {position: [0, -150]}}
"""
    desk = desk_for(text)
    desk.click(desk.spot((50, 0)))
    desk.click(desk.spot((50, 0)))
    desk.move((50, 0), (50, 100))
    desk.click(desk.spot((100, 0)))
    desk.key(pygame.K_DELETE)
    desk.select("cart/back")
    desk.key(pygame.K_DELETE)
    desk.select("cart/front")
    desk.press("body")
    desk.fill_in("cart/front/body.mass", "4")
    desk.control("s")
    with Engine.from_file(desk.path) as game:
        assert [game.get(f"row/{n}/transform.position") for n in "12"] == [(0, 0), (50, 100)]
        assert game.get("cart/front/body.mass") == 4
        assert len(game.entities()) == 5


def test_components_come_and_go_and_a_bad_value_changes_nothing(desk_for):
    desk = desk_for(YARD)
    desk.select("keg")
    desk.press("remove explosive")
    desk.press("add")
    desk.press("lifetime")
    if desk.region("fields"):
        desk.type("{seconds: 3}")
    keg = desk.engine.entity("keg")
    assert not desk.engine.has(keg, sk.Explosive)
    assert desk.engine.has(keg, sk.Lifetime)
    before = desk.text
    desk.fill_in("keg/destructible.material", "wod")
    assert "did you mean 'wood'" in desk.editor._panel.entry.refusal_of("keg/destructible.material")
    assert desk.text == before
    desk.key(pygame.K_ESCAPE)
    desk.press("add")
    desk.press("explosive")
    assert "remove" not in desk.text
    assert desk.engine.get("keg/explosive.radius") == 130


@pytest.mark.parametrize("name", ["no", "007", "a: b", "#1", "*x", "größe", "1e3", "[a]", "it's"])
def test_typed_names_stay_text_and_what_refers_to_them_follows(desk_for, name):
    more = "  rope: {joint: {type: slide, a: box, b: keg}}\n"
    more += "  sign: {transform: {}, text: {words: box}}\n"
    desk = desk_for(YARD + more)
    desk.select("box")
    desk.key(pygame.K_F2)
    desk.type(name)
    if refusal := desk.editor._panel.entry.refusal_of("name"):
        assert name[0] == "#" or name.isdigit(), refusal
        assert desk.text == YARD + more
        return
    desk.select("sign")
    desk.fill_in("sign/text.words", name)
    desk.control("s")
    with Engine.from_file(desk.path) as game:
        assert game.name(game.get("rope/joint.a")) == name == game.get("sign/text.words")


def test_a_dropped_image_becomes_a_prefab_beside_the_scene(desk_for, tmp_path_factory):
    image = tmp_path_factory.mktemp("elsewhere") / "old vase.png"
    picture = pygame.Surface((30, 50))
    picture.fill("teal")
    pygame.image.save(picture, image)
    desk = desk_for(YARD)
    desk.send(pygame.DROPFILE, file=str(desk.path))
    assert "cannot be taken as an image" in desk.message
    desk.send(pygame.DROPFILE, file=str(image))
    desk.click(desk.spot((0, 70)))
    desk.control("s")
    image.unlink()
    with Engine.from_file(desk.path) as game:
        assert game.bounds(game.entity("old_vase")) == pytest.approx((-15, 50, 15, 100), abs=1)


def test_a_bridge_that_cannot_stand_is_red_until_it_is_made_stronger(desk_for):
    desk = desk_for("""entities:
  arm: {shape: {box: [500, 14]}, destructible: {material: stone, anchor: left, stress: true}}
""")

    def red_pixels():
        near = (desk.spot((x, 2)) for x in range(-240, 240, 4))
        colors = [desk.screen.get_at((round(x), round(y))) for x, y in near]
        return sum(color.r > 200 and color.g < 80 for color in colors)

    assert desk.forecast().breaking == ["arm"]
    assert red_pixels() > 10
    desk.select("arm")
    desk.fill_in("arm/destructible.strength", "1e4")
    assert desk.forecast().breaking == []
    assert red_pixels() == 0
    assert desk.forecast().remarks == {"arm": "is anchored in the air"}
    assert desk.engine.tick == 0


def test_one_key_plays_the_unsaved_level_and_goes_back(desk_for):
    desk = desk_for(YARD)
    desk.move((-100, 78), (-100, -100))
    desk.key(pygame.K_F6, frames=20)
    assert desk.editor.sandbox.engine.get("box/transform.position").y > 50
    desk.key(pygame.K_F6)
    assert desk.editor.sandbox is None
    assert desk.engine.get("box/transform.position") == Vec2(-100, -100)
    assert desk.path.read_text() == YARD


def test_on_a_planet_a_thing_is_placed_upright_on_the_ground(desk_for):
    desk = desk_for("""settings: {gravity: [0, 0]}
entities:
  planet:
    {shape: {circle: 150}, body: {type: static}, attractor: {strength: 700}, force_zone: {gravity: true}}
""")  # noqa: E501
    desk.place("crate", (180, 0))
    assert desk.engine.get("crate/transform.position") == pytest.approx((172, 0), abs=0.5)
    assert desk.engine.get("crate/transform.angle") == 90


def test_a_thing_that_is_placed_flush_beside_another_does_not_climb_on_it(desk_for):
    desk = desk_for(YARD)
    for x in (0, 50):
        desk.place("wall", (x - 250, -20))
    assert desk.engine.get("wall_2/transform.position") == (-200, -20)
    desk.move((-200, -20), (-200, -25))
    desk.key(pygame.K_END)
    assert desk.engine.get("wall_2/transform.position") == (-200, -20)


def test_copies_name_each_other_and_what_a_rule_names_cannot_be_deleted(desk_for):
    switch = "  switch: {shape: {circle: 9}, body: {}, rules: [{when: hit, despawn: box}]}\n"
    desk = desk_for(YARD + switch + "  row: {prefab: chain, repeat: {count: 2}}\n")
    desk.select("box", "switch", "row/2")
    desk.control("d")
    assert desk.text.count("despawn: box}") == desk.text.count("despawn: box_2}") == 1
    assert "row_2: {prefab: chain, remove: [repeat]" in desk.text
    desk.select("box")
    desk.key(pygame.K_DELETE)
    assert desk.message.startswith("it is still needed: switch.rules")


def test_a_world_in_metres_with_y_up_has_things_of_its_size(desk_for):
    desk = desk_for("settings: {gravity: [0, -10]}\n")
    desk.look_at((0, 0), zoom=90)
    desk.place("ledge", (0, -1))
    desk.place("crate", (0, -0.6))
    _, bottom, _, top = desk.engine.bounds(desk.engine.entity("crate"))
    assert (bottom, top) == pytest.approx((-1 + 0.1225, -1 + 0.6125), abs=1e-3)


def test_a_click_from_one_box_to_the_next_enters_what_was_typed(desk_for):
    desk = desk_for(YARD)
    desk.select("ground")
    desk.press("tags")
    desk.key(pygame.K_x, unicode="x")
    desk.fill_in("name", "floor")
    assert desk.engine.tags(desk.engine.entity("floor")) == {"x"}
