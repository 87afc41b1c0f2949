import base64
import shutil
import zlib

import pygame
import pytest

from shardkit import Body, Engine, MapProperties, SceneError, Sprite

RED, GREEN, BLUE, YELLOW = (pygame.Color(name) for name in ("red", "green", "blue", "yellow"))


@pytest.fixture
def maps(repository, tmp_path):
    return shutil.copytree(repository / "tests" / "maps", tmp_path / "maps")


@pytest.fixture
def edited(maps):
    def edited(old, new):
        text = (maps / "yard.tmx").read_text()
        assert old in text
        (maps / "yard.tmx").write_text(text.replace(old, new))
        return maps / "yard.tmx"

    return edited


def picture(engine):
    surface = pygame.Surface((320, 192))
    engine.draw(surface)
    return surface


def corners(surface, left, top, width, height):
    """The colours inside a rectangle's top left and top right corners."""
    return [surface.get_at((x, top + height // 4)) for x in (left + width // 4, left + width - 3)]


def test_xml_and_json_give_the_same_scene(maps):
    hashes = {Engine.from_file(maps / name).state_hash() for name in ("yard.tmx", "yard.tmj")}
    assert len(hashes) == 1


def test_turned_flipped_and_scaled_tiles_land_where_tiled_shows_them(maps):
    surface = picture(Engine.from_file(maps / "yard.tmx"))
    assert corners(surface, 20, 30, 16, 32) == [BLUE, RED]
    assert corners(surface, 60, 28, 48, 32) == [GREEN, RED]
    flipped = [corners(surface, 16 * column, 128, 16, 16) for column in range(4)]
    assert flipped == [[GREEN, RED], [BLUE, YELLOW], [RED, BLUE], [BLUE, RED]]


@pytest.mark.parametrize("name", ["yard.tmx", "yard.tmj"])
def test_an_instance_overrides_its_template_whose_tiles_count_from_its_own_first(maps, name):
    engine = Engine.from_file(maps / name)
    assert engine.get("box_3/transform.position") == (146, 64)
    assert engine.get("box_4/transform.position") == pytest.approx((198.928, 63.215), abs=1e-3)
    assert (engine.get("box_3/body.mass"), engine.get("box_4/body.mass")) == (3, 7)
    assert (engine.get("box_4/sprite.scale"), engine.get("box_4/destructible.chunks")) == (
        (1, 3),
        4,
    )
    assert engine.bounds(engine.entity("box_3")) == pytest.approx((130, 48, 162, 80))
    assert engine.component(engine.entity("box_4"), MapProperties).values == {"loot": "coins"}


def test_a_class_picks_the_prefab_and_properties_override_it(maps):
    engine = Engine.from_file(maps / "yard.tmx")
    assert engine.bounds(engine.entity("beam")) == pytest.approx((230, 20, 240, 80))
    assert engine.get("beam/destructible.pattern") == "splinters"
    assert (engine.get("ball/shape.circle"), engine.get("ball/body.velocity")) == (10, (5, 0))
    assert engine.get("ball/joint.b") == engine.entity("beam")
    assert engine.get("ball/sprite.color") == (255, 0, 0, 128)
    assert engine.tagged("checkpoint") == [engine.entity("start")]
    assert not engine.component(engine.entity("pit"), Sprite).visible


def test_a_tile_layer_becomes_one_collider_for_each_island(maps):
    engine = Engine.from_file(maps / "yard.tmx")
    solids = [e for e in engine.children(engine.entity("floor")) if engine.has(e, Body)]
    assert [engine.physics.collider(e).area for e in solids] == [4 * 256, 22 * 256]
    assert len(engine.physics.collider(solids[1]).parts) <= 3


def test_a_tile_layer_can_be_one_terrain_whose_platforms_hang_on(edited):
    with pytest.warns(RuntimeWarning, match="its picture is what collides"):
        engine = Engine.from_file(edited('name="floor"', 'name="floor" class="terrain"'))
    floor, engine.particles.enabled = engine.entity("floor"), False
    engine.destruction.carve((90, 180), 12)
    engine.destruction.carve((0, 136), 6)
    engine.step(30)
    surface = picture(engine)
    assert surface.get_at((90, 180))[:3] == (0, 0, 0)
    assert corners(surface, 32, 128, 16, 16) == [RED, BLUE]
    assert engine.get(f"{floor}/body.type") == "static"


def test_a_layer_that_is_not_solid_is_only_a_picture(edited):
    said = '<properties><property name="solid" type="bool" value="false"/></properties><data'
    engine = Engine.from_file(edited("<data", said))
    assert [engine.name(e) for e in engine.children(engine.entity("floor"))] == ["picture_1"]


def test_a_scene_includes_a_map_and_may_have_y_up(maps, write):
    text = """
        include: maps/yard.tmx
        settings: {gravity: [0, -900]}
        prefabs: {checkpoint: {sprite: {color: red}, shape: {circle: 3}}}
    """
    engine = Engine.from_file(write(text))
    assert (engine.get("start/transform.position"), engine.get("start/shape.circle")) == (
        (100, 42),
        3,
    )
    assert engine.bounds(engine.entity("beam")) == pytest.approx((230, 112, 240, 172))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"body.velocity"', '"body.velocty"', r"tmx:40:5: ball.body: .*did you mean 'velocity'"),
        ('"body.velocity"', '"bdy.velocity"', r"tmx:40:5: .*did you mean 'body'"),
        ('value="7"', 'value="-7"', r"tmx:30:6: box_4.body.mass: must be above 0"),
        ("art/tiles.tsx", "art/Tiles.tsx", r"tmx:6:2: .*differs only in letter case"),
        (' gid="5"', ' gid="2"', r"tmx:25:4: turned: no tileset has the tile 2"),
        ('x="100"', 'x="nan"', r"tmx:46:3: 'x' takes a number"),
        ("orthogonal", "isometric", "only orthogonal maps"),
        ("</group>", "", r"tmx:\d+:\d+: broken XML"),
        (' tilewidth="16"', "", "not as Tiled saves it: it has no 'tilewidth'"),
        ('floor" width="20"', 'floor" width="2000000"', "more cells than the limit"),
        ("<map ", '<!DOCTYPE map [<!ENTITY a "b">]><map ', "may not declare XML entities"),
    ],
)
def test_a_mistake_in_a_map_is_named_with_its_place(edited, old, new, message):
    with pytest.raises(SceneError, match=message):
        Engine.from_file(edited(old, new))


def test_packed_data_cannot_outgrow_its_layer(maps):
    head, _, rest = (maps / "yard.tmx").read_text().partition('"csv">')
    bomb = base64.b64encode(zlib.compress(bytes(10**8))).decode()
    text = f'{head}"base64" compression="zlib">{bomb}{rest[rest.index("</data>") :]}'
    (maps / "yard.tmx").write_text(text)
    with pytest.raises(SceneError, match="does not fit its size"):
        Engine.from_file(maps / "yard.tmx")


def test_a_map_reloads_when_it_or_its_tileset_image_is_saved(maps, edited):
    engine = Engine.from_file(maps / "yard.tmx")
    picture(engine)
    edited('x="100" y="150"', 'x="111" y="150"')
    sheet = pygame.image.load(maps / "art" / "tiles.png")
    sheet.fill("white", (2, 2, 8, 8))
    pygame.image.save(sheet, maps / "art" / "tiles.png")
    engine.reload_scene()
    assert engine.get("start/transform.position") == (111, 150)
    assert picture(engine).get_at((3, 179)) == pygame.Color("white")
