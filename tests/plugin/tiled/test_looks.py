"""A map is drawn as Tiled shows it."""

from dataclasses import dataclass

import pygame
import pytest
from tiled_maps import blinking, cells, children, drawn, says, seen, sheet, tag, thing

from shardkit import Authority, Camera, Engine, Mirror

TRANSPOSED = 1 << 29
IMAGE = tag("image", source="paints.png")
Y_UP = "settings: {gravity: [0, -9], pixels_per_unit: 8}"


def later(engine, ticks=6, **view):
    engine.step(ticks)
    return seen(engine, **view)


def test_a_layers_tiles_are_animated_without_an_entity_for_each(maps):
    engine = maps.load(sheet(blinking(0, 1, 2)), cells("1411"))
    assert [seen(engine), later(engine), later(engine)] == ["gwgg", "bwbb", "gwgg"]
    assert children(engine) == ["picture_1", "solid_1"]
    engine.set("floor/picture_1/sprite.visible", False)
    assert seen(engine) == "...."


def test_an_animation_stays_at_a_frame_of_no_duration(maps):
    engine = maps.load(sheet(blinking(0, 1, 2, milliseconds=0)), cells("1"))
    assert {later(engine) for _ in range(3)} == {"g..."}


@pytest.mark.parametrize("zoom", [0.5, 1.37, 3, 400])
def test_animated_tiles_cover_what_still_ones_would_at_any_zoom(maps, zoom):
    rows = "|".join(["1" * 20] * 20)
    engine = maps.load(sheet(blinking(0, 3)), cells(rows, opacity=0.5))
    surface = drawn(engine, Camera((80, 80), zoom))
    assert len(set(pygame.surfarray.array2d(surface).flat)) == 1
    assert surface.get_at((0, 0))[:3] == pytest.approx((128,) * 3, abs=1)


def test_animated_tiles_are_flipped_and_land_right_with_y_up(maps):
    tileset = sheet(blinking(0, 0), tilewidth=16, tileheight=16)
    layer = cells([TRANSPOSED + 1], offsety=8)
    assert seen(maps.load(tileset, layer), 2, 2) == "rb|gw"
    camera = Camera((4, 4), 8, y_up=True)
    assert seen(maps.load(tileset, layer, scene=Y_UP), 2, 2, camera) == "rb|gw"


def test_animated_tiles_are_saved_and_mirrored(maps):
    engine = maps.load(sheet(blinking(0, 1, 2)), cells("14"))
    engine.step(6)
    engine.save(maps.folder / "slot")
    other, authority, mirror = Engine(), Authority(engine), Mirror(root=maps.folder)
    other.restore(maps.folder / "slot")
    assert other.state_hash() == engine.state_hash()
    authority.connect("guest")
    engine.step()
    for _, message in authority.outgoing():
        mirror.receive(message)
    mirror.catch_up()
    assert seen(other) == seen(mirror) == "bw.."


def test_animated_tiles_are_in_a_games_group(maps):
    engine, group = maps.load(sheet(blinking(0, 1, 2)), cells("14")), pygame.sprite.LayeredUpdates()
    engine.fill_group(group)
    engine.step(6)
    group.draw(surface := pygame.Surface((64, 64)))
    assert seen(surface) == "bw.."


def test_a_tile_object_is_animated_and_its_frames_fill_it(maps):
    engine = maps.load(sheet(blinking(0, 1, 2)), thing(gid=1, y=8, width=16, height=8))
    assert [seen(engine), later(engine)] == ["gg..", "bb.."]
    small = tag("tile", IMAGE, id=1, x=8, width=4, height=4)
    large = blinking(0, 1).replace("<animation", IMAGE + "<animation")
    engine = maps.load(tag("tileset", large, small, firstgid=1), thing(gid=1, y=16))
    assert seen(engine, 3, 2) == "gg.|gg."


@pytest.mark.parametrize(
    "layer", [cells("1"), cells("2"), thing(gid=1, y=8), tag("imagelayer", IMAGE, offsetx=0)]
)
def test_parallax_multiplies_through_groups_from_the_maps_origin(maps, layer):
    inner = tag("group", layer, parallaxx=0.5)
    parts = sheet(blinking(1, 0)), tag("group", inner, parallaxx=0.5, offsetx=16)
    engine = maps.load(*parts, parallaxoriginx=32)
    assert seen(engine, 3, camera=Camera((32, 32))) == "..r"
    assert seen(engine, 2, camera=Camera((64, 32))) == ".r"


def test_an_image_layer_repeats_along_the_axes_that_say_so(maps):
    engine = maps.load(tag("imagelayer", IMAGE, repeatx=1, offsetx=8))
    assert seen(engine, 4, 3, Camera((32 - 16 * 200, 32))) == "grgr|wbwb|...."
    engine = maps.load(tag("imagelayer", IMAGE, repeaty=1, x=8))
    assert seen(engine, 4, 3) == ".rg.|.bw.|.rg."


def test_the_background_colour_is_drawn_and_needs_no_entity_beside_a_layer(maps):
    engine = maps.load(sheet(), cells("1"), backgroundcolor="#0000ff")
    assert (seen(engine), len(engine.entities())) == ("rbbb", 3)
    assert seen(maps.load(thing(name="background"), backgroundcolor="#ff00ff00")) == "gggg"


def test_our_components_are_found_when_a_game_has_taken_their_names(maps):
    def game(app):
        for name in ("background", "parallax", "animation", "animated_tiles", "text", "tile_grid"):
            app.register_component(name, dataclass(type(name, (), {})))

    tileset = sheet(blinking(0, 1), tag("tile", says(breakable=True), id=3))
    parts = cells("1", parallaxy=0.99), cells(".4"), thing(gid=1, x=16, y=8), thing(tag("text"))
    assert seen(maps.load(tileset, *parts, plugins=[game], backgroundcolor="#0000ff")) == "gwgb"


def test_a_tileset_may_fit_its_tiles_to_the_grid(maps):
    wide = {"tilewidth": 16, "tileheight": 8, "tilerendersize": "grid"}
    grid = {"tilewidth": 32, "tileheight": 32}
    assert seen(maps.load(sheet(**wide), cells("1"), **grid), 5, 4) == "|".join(["rrgg."] * 4)
    tileset = sheet(**wide, fillmode="preserve-aspect-fit")
    for part in (cells("1"), thing(gid=1, y=32, width=32, height=32)):
        assert seen(maps.load(tileset, part, **grid), 4, 4) == "....|rrgg|rrgg|...."


@pytest.mark.parametrize(
    ("alignment", "shown"),
    [("topleft", "..|.r"), ("bottomright", "r.|.."), ("unspecified", ".r|..")],
)
def test_a_tile_object_hangs_on_its_tilesets_alignment(maps, alignment, shown):
    assert seen(maps.load(sheet(objectalignment=alignment), thing(gid=1, x=8, y=8)), 2, 2) == shown


def test_tint_opacity_and_visibility_come_from_groups_and_objects_too(maps):
    tinted = tag("group", cells("4"), thing(gid=4, x=8, y=8, opacity=0), tintcolor="#00ff00")
    hidden = tag("group", cells("..1"), visible=0), thing(gid=1, x=24, y=8, visible=0)
    assert seen(maps.load(sheet(), tinted, *hidden)) == "g..."


@pytest.mark.parametrize(
    ("aligned", "corner"),
    [({}, "topleft"), ({"halign": "right", "valign": "bottom"}, "bottomright")],
)
def test_text_is_drawn_in_its_corner_of_its_box(maps, aligned, corner):
    words = tag("text", "H", color="#ffffff", pixelsize=12, **aligned)
    surface = drawn(maps.load(thing(words, x=8, y=8, width=48, height=48)))
    surface.set_colorkey("black")
    ink = getattr(surface.get_bounding_rect(), corner)
    assert ink == pytest.approx(getattr(pygame.Rect(8, 8, 48, 48), corner), abs=6)


def test_text_wraps_at_its_box(maps):
    engine = maps.load(thing(tag("text", "mind the gap", wrap=1), width=60, height=40))
    assert engine.get("it/text.words") == "mind the\ngap"
