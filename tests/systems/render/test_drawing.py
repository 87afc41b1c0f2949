import numpy as np
import pygame
import pytest
from pictures import draw_list_of
from props import ball, block

from shardkit import Camera, Engine, Overlay, ShardkitError

BACK = (10, 60, 110)


def frame(engine, camera=None, size=(320, 320), **options):
    surface = pygame.Surface(size, depth=32)
    surface.fill(BACK)
    engine.draw(surface, camera, **options)
    return pygame.surfarray.array3d(surface).astype(int)


def covered(pixels):
    return (pixels != BACK).any(axis=2)


def extent(pixels):
    xs, ys = np.nonzero(covered(pixels))
    return xs.min(), ys.min(), xs.max() + 1, ys.max() + 1


def art(width=61, height=44):
    """Every pixel differs, and it has a soft edge, a hole and a notch."""
    surface = pygame.Surface((width, height), pygame.SRCALPHA)
    x, y = np.indices((width, height))
    pygame.surfarray.pixels3d(surface)[:] = np.random.default_rng(0).integers(
        120, 255, (width, height, 3)
    )
    edge = 1 - np.hypot((x - width / 2) / (width / 2), (y - height / 2) / (height / 2))
    pygame.surfarray.pixels_alpha(surface)[:] = np.clip(edge * 2000, 0, 255)
    for gap in ((14, 14, 9, 9), (38, 0, 5, 18)):
        surface.fill((0, 0, 0, 0), gap)
    return surface


def keyed():
    surface = pygame.Surface((61, 44), depth=24)
    surface.fill("magenta")
    surface.blit(art(), (0, 0))
    surface.set_colorkey("magenta")
    return surface


def in_a_sheet():
    sheet = pygame.Surface((200, 200), pygame.SRCALPHA)
    sheet.fill("red")
    cell = sheet.subsurface((70, 30, 61, 44))
    cell.fill((0, 0, 0, 0))
    cell.blit(art(), (0, 0))
    return cell


KINDS = {
    "plain": lambda: {"sprite": {"image": art()}},
    "flipped": lambda: {"sprite": {"image": art(), "flip_x": True, "flip_y": True}},
    "enlarged": lambda: {"sprite": {"image": art(), "scale": (2.5, 1.7)}},
    "reduced": lambda: {"sprite": {"image": art(), "scale": 0.6}},
    "subsurface": lambda: {"sprite": {"image": in_a_sheet()}},
    "colour key": lambda: {"sprite": {"image": keyed()}},
    "larger than its shape": lambda: {"sprite": {"image": art()}, "shape": {"box": (30, 20)}},
    "tiling": lambda: {"sprite": {"image": art(), "tile": True}, "shape": {"box": (200, 150)}},
    "translucent material": lambda: {"shape": {"circle": 50}, "body": {"material": "glass"}},
    "anchored material": lambda: {
        "shape": {"box": (220, 150)},
        "body": {"material": "stone", "type": "static"},
    },
}


@pytest.mark.parametrize("camera", [{}, {"zoom": 1.3, "y_up": True}], ids=["", "zoomed y-up"])
@pytest.mark.parametrize("angle", [0, 90, 33.3])
@pytest.mark.parametrize("kind", KINDS)
def test_the_frame_after_a_break_is_the_frame_before_it_pixel_for_pixel(kind, angle, camera):
    engine = Engine(settings={"gravity": (0, 0), "y_up": "y_up" in camera})
    entity = engine.spawn(
        transform={"position": (0.3, -0.4), "angle": angle},
        destructible={"chunks": 14},
        **KINDS[kind](),
    )
    view = Camera((0, 0), **camera)
    before = frame(engine, view, (440, 440))
    engine.destruction.shatter(entity)
    engine.step()
    assert len(engine.destruction.pieces(entity)) >= 12
    assert covered(before).sum() > 400
    assert np.count_nonzero((frame(engine, view, (440, 440)) != before).any(axis=2)) == 0


@pytest.mark.parametrize("breaks", [False, True])
@pytest.mark.parametrize(
    ("make", "flip"), [(art, False), (art, True), (keyed, False), (in_a_sheet, False)]
)
def test_a_sprite_is_drawn_as_pygame_would_blit_it(weightless, make, flip, breaks):
    more = {"destructible": {}} if breaks else {}
    weightless.spawn(
        transform={"position": (130.5, 122)}, sprite={"image": make(), "flip_x": flip}, **more
    )
    expected = pygame.Surface((320, 320), depth=32)
    expected.fill(BACK)
    expected.blit(pygame.transform.flip(make(), flip, False), (100, 100))
    assert np.abs(frame(weightless) - pygame.surfarray.array3d(expected)).max() <= 1


def test_a_moving_spinning_thing_does_not_jump_when_it_breaks_between_ticks():
    frames = []
    for breaks in (False, True):
        engine = Engine(settings={"gravity": (0, 0)})
        entity = block(
            engine, (100, 160), (120, 60), body={"velocity": (600, 0), "angular_velocity": 300}
        )
        engine.update(3.5 / 60)
        frame(engine)
        if breaks:
            engine.destruction.shatter(entity)
        engine.update(1 / 60)
        frames.append(covered(frame(engine)))
    assert np.count_nonzero(frames[0] != frames[1]) < 0.04 * frames[0].sum()


def test_pieces_keep_their_part_of_the_texture_as_they_move(weightless):
    halves = pygame.Surface((40, 20))
    halves.fill("red")
    halves.fill("green", (20, 0, 20, 20))
    entity = weightless.spawn(sprite={"image": halves}, destructible={"sites": [(-5, 0), (5, 0)]})
    weightless.destruction.shatter(entity)
    weightless.step()
    frame(weightless)
    for piece in weightless.destruction.pieces(entity):
        is_right = weightless.bounds(piece)[0] > -1
        weightless.set(f"{piece}/transform.position", (200, 200) if is_right else (60, 60))
        weightless.set(f"{piece}/transform.angle", 40)
    pixels = frame(weightless)
    for corner, color in ((pixels[:130, :130], [255, 0, 0]), (pixels[130:, 130:], [0, 255, 0])):
        assert np.unique(corner[covered(corner)], axis=0).tolist() == [color]
    assert covered(pixels).sum() == pytest.approx(800, rel=0.05)


def test_a_damaged_bond_shows_as_a_crack_that_deepens(weightless):
    block(weightless, (160, 160), (100, 60), material="metal", sites=[(-5, 0), (5, 0)])
    frames = [frame(weightless)]
    for _ in range(2):
        weightless.destruction.explode((160, 160), 30, damage=0.3)
        weightless.step()
        frames.append(frame(weightless))
    changed = np.nonzero((frames[1] != frames[0]).any(axis=2))
    assert (set(changed[0]), len(changed[1])) == ({159}, 60)
    assert frames[0][159].sum() > frames[1][159].sum() > frames[2][159].sum()


def test_each_stock_material_has_its_own_look_with_no_art(engine):
    names = ["glass", "wood", "stone", "concrete", "metal", "ice", "dirt"]
    for index, name in enumerate(names):
        engine.spawn(
            transform={"position": (20 + 40 * index, 160)},
            shape={"box": (40, 300)},
            body={"material": name},
        )
    patches = [frame(engine)[4 + 40 * index : 36 + 40 * index, 20:300] for index in range(7)]
    assert len({tuple(patch.mean(axis=(0, 1)).round()) for patch in patches}) == 7
    assert all(patch[..., 0].std() > 2 for patch in patches)


def test_layers_order_things_and_can_be_drawn_apart(engine):
    for color, layer, size in (
        ("red", 2, 20),
        ("green", -1, 300),
        ("blue", 1, 60),
        ("white", 9, 9),
    ):
        engine.spawn(
            name=color,
            transform={"position": (160, 160)},
            shape={"box": (size, size)},
            sprite={"color": color, "layer": layer},
        )
    engine.set("white/sprite.visible", False)
    assert frame(engine)[[160, 180, 250], 160].tolist() == [[255, 0, 0], [0, 0, 255], [0, 255, 0]]
    assert frame(engine, layers=range(-5, 2))[160, 160].tolist() == [0, 0, 255]
    engine.set("green/sprite.color", "yellow")
    engine.despawn(engine.entity("red"))
    assert frame(engine)[[160, 250], 160].tolist() == [[0, 0, 255], [255, 255, 0]]


def test_a_frame_between_ticks_is_interpolated_and_a_jump_is_not(weightless):
    weightless.spawn(
        name="a",
        transform={"position": (100, 100)},
        shape={"box": (10, 10)},
        body={"velocity": (1200, 0)},
    )
    weightless.update(1.25 / 60)
    assert extent(frame(weightless)) == (100, 95, 110, 105)
    weightless.set("a/transform.position", (200, 200))
    assert extent(frame(weightless)) == (195, 195, 205, 205)


def test_only_what_is_in_view_is_made_and_only_what_changed_is_made_again(weightless):
    wall = block(
        weightless,
        (2000, 160),
        (4000, 300),
        material="stone",
        pattern="bricks",
        chunks=3000,
        anchor="bottom",
    )
    weightless.particles.enabled = False
    ball(weightless, (9000, 0))
    frame(weightless, size=(1000, 320))
    (tiled,) = draw_list_of(weightless)._table.tiled_arts.values()
    assert (len(tiled._tiles), draw_list_of(weightless)._copies.stamps.made) == (8 * 3, {})
    tiles_before = dict(tiled._tiles)
    weightless.destruction.explode((320, 10), 25, impulse=900)
    weightless.step(20)
    patched = frame(weightless, size=(1000, 320))
    assert len(weightless.destruction.pieces(wall)) > 1
    assert all(tiled._tiles[square] is tile for square, tile in tiles_before.items())
    assert 0 < len(tiled._patched) <= 2
    weightless.restore(weightless.snapshot())
    assert (patched[:, 10:] == frame(weightless, size=(1000, 320))[:, 10:]).all()


def test_the_caches_keep_to_their_memory_limit(weightless):
    weightless.renderer.memory_limit = 2**20
    weightless.spawn(shape={"box": (1e6, 600)}, body={"type": "static", "material": "dirt"})
    for x in range(0, 9000, 100):
        block(weightless, (x, 0), (90, 90))
    used = []
    for x in range(0, 9000, 100):
        frame(weightless, Camera((x, 0)))
        used.append(weightless.renderer.memory_used)
    assert max(used[14::15]) < 2 * 2**20 < max(used)


def test_drawing_changes_no_state_and_works_on_any_surface(scenes):
    engine = Engine.from_file(scenes / "two_guns.yaml")
    engine.step(35)
    before = engine.state_hash()
    for surface in (
        pygame.Surface((900, 700), depth=8),
        pygame.Surface((900, 700), depth=16),
        pygame.Surface((900, 700), pygame.SRCALPHA),
    ):
        engine.draw(surface, overlays=Overlay)
        assert surface.get_at((800, 640)) != surface.get_at((5, 5))
    engine.draw(pygame.Surface((0, 0)))
    assert engine.state_hash() == before


@pytest.mark.parametrize(
    ("overlay", "color"),
    [
        ("shapes", "dodgerblue"),
        ("bonds", (0, 220, 40)),
        ("joints", "orange"),
        ("bounds", "cyan"),
        ("parts", "magenta"),
    ],
)
def test_an_overlay_draws_in_its_colour(scenes, overlay, color):
    engine = Engine.from_file(scenes / "two_guns.yaml")
    engine.step()
    counts = [
        (frame(engine, size=(900, 700), overlays=each) == pygame.Color(color)[:3]).all(axis=2).sum()
        for each in ((), overlay)
    ]
    assert counts[0] == 0
    assert counts[1] > 30


def test_a_missing_or_unreadable_image_names_the_file_and_the_line(refusal, write):
    write("not a picture", "broken.png")
    assert "3:21: a.sprite.image: there is no file 'gone.png'" in refusal(
        "entities:\n  a:\n    sprite: {image: gone.png}"
    )
    for text in (
        "entities:\n  a:\n    sprite: {image: broken.png}",
        "materials:\n  a:\n    texture: broken.png",
        "entities:\n  a:\n    particles: {image: broken.png}",
    ):
        message = refusal(text)
        assert message.startswith("3:")
        assert "cannot read the image" in message
        assert "broken.png" in message


@pytest.mark.parametrize("y_up", [False, True])
def test_the_camera_converts_both_ways_pans_and_zooms_about_a_point(y_up):
    camera = Camera((10, 20), 2, y_up=y_up, size=(200, 100))
    assert camera.to_screen((15, 30)) == (110, 30 if y_up else 70)
    assert camera.to_world(camera.to_screen((15, 30))) == (15, 30)
    under = camera.to_world((30, 40))
    camera.zoom_at((30, 40), 4)
    camera.pan((8, 16))
    assert camera.to_screen(under) == (22, 24)
    with pytest.raises(ShardkitError, match="zoom"):
        camera.zoom = 0


def test_a_y_up_world_is_drawn_the_right_way_up():
    engine = Engine(settings={"gravity": (0, -900)})
    image = pygame.Surface((20, 20))
    image.fill("white", (0, 0, 20, 10))
    engine.spawn(transform={"position": (50, 10)}, sprite={"image": image})
    pixels = frame(engine)
    assert (extent(pixels), pixels[50, 302, 0], pixels[50, 318, 0]) == ((40, 300, 60, 320), 255, 0)


def test_the_camera_follows_within_limits_and_a_shake_dies_down(weightless):
    runner, camera = ball(weightless, (1000, 0), (300, 0)), Camera()
    camera.follow(runner, lag=0.1)
    for _ in range(60):
        frame(weightless, camera)
        weightless.step()
    assert camera.center == pytest.approx((1295 - 27.6, 0), abs=0.5)
    camera.limits = (0, 0, 1200, 900)
    camera.shake(10, 0.25)
    jolts = []
    for _ in range(20):
        frame(weightless, camera)
        weightless.step()
        jolts.append((camera.to_screen(camera.center) - (160, 160)).length)
    assert (camera.view, max(jolts) > 5, jolts[-1]) == ((880, 0, 1200, 320), True, 0)


def test_the_mask_of_a_capsule_is_a_capsule(engine):
    mask, _ = engine.mask(engine.spawn(shape={"capsule": (20, 60)}, body={}))
    assert mask.count() == pytest.approx(20 * 40 + 314, rel=0.02)
