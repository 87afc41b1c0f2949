import pygame
import pymunk
import pytest
from props import block, heard

from shardkit import Body, Destructible, Joint, JointEvent, SceneError, SplitEvent
from shardkit.cli import main


@pytest.fixture
def ring(tmp_path):
    """A ring with a tab on its right, on magenta in one file and on nothing in the other."""
    for name, background in (("ring.png", (0, 0, 0, 0)), ("keyed.bmp", "magenta")):
        image = pygame.Surface((80, 60), pygame.SRCALPHA)
        image.fill(background)
        pygame.draw.circle(image, "tan", (30, 30), 28, 10)
        image.fill("tan", (55, 25, 25, 10))
        pygame.image.save(image, tmp_path / name)
    return tmp_path / "ring.png"


def solid(engine, point):
    return engine.physics.space.point_query_nearest(point, 0, pymunk.ShapeFilter()) is not None


@pytest.mark.parametrize("sprite", ["image: ring.png", "image: keyed.bmp, color_key: magenta"])
def test_a_sprites_outline_is_its_shape_and_its_hole_stays_empty_after_a_break(load, ring, sprite):
    engine = load(f"""
        settings: {{gravity: [0, 0]}}
        entities:
          a: {{sprite: {{{sprite}, scale: 2, flip_x: true}}, destructible: {{chunks: 5}}}}
    """)
    for _ in range(2):
        assert [solid(engine, p) for p in ((20, 0), (20, 46), (-70, 0), (-70, 30))] == [
            False,
            True,
            True,
            False,
        ]
        engine.destruction.shatter(engine.entity("a"))
        engine.step()
    assert len(engine.entities()) >= 5


def test_instances_share_one_asset_and_the_scenes_seed_changes_it(engine):
    one, other, third = (
        block(engine, (0, 0)),
        block(engine, (99, 0)),
        block(engine, (200, 0), seed=1),
    )
    assets = [engine.destruction.family(entity).asset for entity in (one, other, third)]
    assert assets[0] is assets[1] is not assets[2]
    engine.set("settings.seed", 5)
    assert engine.destruction.family(block(engine, (300, 0))).asset.id != assets[0].id


def test_a_piece_crumbles_again(weightless):
    crate, counts = block(weightless, (0, 0), pattern="grid", chunks=4, levels=[3]), []
    mass = weightless.component(crate, Body).mass
    for _ in range(3):
        for piece in weightless.destruction.pieces(crate):
            weightless.destruction.shatter(piece)
        weightless.step()
        counts.append(len(weightless.destruction.pieces(crate)))
    assert counts == [4, 12, 12]
    assert sum(body.mass for _, body in weightless.query(Body)) == pytest.approx(mass)


def test_a_jointed_region_swings_from_the_start_with_its_own_material(engine):
    events = heard(engine, SplitEvent), heard(engine, JointEvent)
    door = {"box": (100, 20), "at": (50, 0), "material": "metal", "joint": "pivot"}
    post = block(engine, (0, 0), (200, 20), anchor="left", regions=[door])
    ((_, joint),) = engine.query(Joint)
    (arm,) = {joint.a, joint.b} - {post}
    assert (engine.get(f"{arm}/body.material"), engine.get(f"{arm}/body.mass")) == (
        "metal",
        pytest.approx(24),
    )
    engine.step(25)
    assert engine.get(f"{arm}/transform.angle") > 45
    assert engine.physics.joints.ends(joint)[1] == pytest.approx((0, 0), abs=1.5)
    assert events == ([], [])


def test_a_label_image_cuts_out_the_chunks(load, tmp_path):
    labels = pygame.Surface((30, 10))
    labels.fill("red", (0, 0, 10, 10))
    pygame.image.save(labels, tmp_path / "labels.png")
    engine = load(
        """
        entities:
          a: {shape: {box: [90, 20]}, destructible: {pattern: cutout, labels: labels.png}}
    """
    )
    assert sorted(engine.destruction.family(1).chunks.centroid.tolist()) == [[-30, 0], [15, 0]]


def test_the_command_previews_and_saves_an_asset_that_a_scene_can_use(ring, tmp_path, load, capsys):
    preview, saved = tmp_path / "out.png", tmp_path / "ring.npz"
    options = ["--pattern", "grid", "--chunks", "20", "--anchor", "bottom"]
    assert (
        main(["fracture", str(ring), *options, "--preview", str(preview), "--save", str(saved)])
        == 0
    )
    count = int(capsys.readouterr().out.split()[0])
    picture = pygame.image.load(preview)
    for color in ("white", "#3ddc84", "#ff4d4d", "tan"):
        assert pygame.mask.from_threshold(picture, pygame.Color(color), (1, 1, 1, 255)).count() > 50
    engine = load("entities: {a: {sprite: {image: ring.png}, destructible: {asset: ring.npz}}}")
    assert (len(engine.destruction.family(1).chunks), engine.get("a/body.type")) == (
        count,
        "static",
    )
    assert [solid(engine, point) for point in ((-10, 0), (-10, 23))] == [False, True]


def test_the_command_names_the_option_or_the_image_at_fault(ring, tmp_path, capsys):
    pygame.image.save(pygame.Surface((5, 5), pygame.SRCALPHA), tmp_path / "empty.png")
    assert (
        main(["fracture", str(ring), "--chunks", "1e9"])
        == main(["fracture", str(tmp_path / "empty.png")])
        == 2
    )
    too_many, empty = capsys.readouterr().err.splitlines()
    assert too_many == "--chunks: must be at most 100000, got 1e+09"
    assert "empty.png': the image is empty" in empty


def test_what_shaped_the_chunks_cannot_be_edited(engine):
    block(engine, (0, 0), name="a")
    before = engine.state_hash()
    for path, value in (("a/destructible.chunks", 30), ("a/shape.box", (5, 5))):
        with pytest.raises(SceneError, match="cannot change"):
            engine.set(path, value)
    assert engine.state_hash() == before


def test_a_body_that_is_already_there_can_be_made_destructible(weightless):
    entity = weightless.spawn(shape={"box": (40, 40)}, body={"mass": 7, "velocity": (5, 0)})
    weightless.add_component(entity, Destructible(chunks=6))
    weightless.destruction.shatter(entity)
    weightless.step()
    bodies = [body for _, body in weightless.query(Body)]
    assert (len(bodies), sum(body.mass for body in bodies)) == (6, pytest.approx(7))
    assert len(weightless.physics.space.shapes) == 6


def test_a_site_that_is_far_off_does_not_make_the_others_overlap(engine):
    sites = [(3, 1e9), (0.5, 0), (300, 0), (0.01, 0)]
    crate = engine.spawn(shape={"box": (49, 45)}, destructible={"sites": sites})
    assert engine.destruction.family(crate).chunks.area.sum() == pytest.approx(49 * 45)
