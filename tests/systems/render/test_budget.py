"""A game's frames paint on a budget: they show stand-ins, never holes, and soon become exact."""

import math
import random
from unittest import mock

import numpy as np
import pygame
import pytest
from pictures import draw_list_of, settled_picture
from props import block

from shardkit import Camera, Engine, ParticleSystem, ShardkitError, Text
from shardkit.systems.render import budget
from shardkit.systems.render.art import painting, sheet, skin, textures
from shardkit.systems.render.drawing import particle_painter, particle_pictures, shard_copies

SIZE = (400, 300)
SKY = (40, 44, 52)


@pytest.fixture(autouse=True)
def window():
    yield pygame.display.set_mode(SIZE)
    pygame.display.quit()


@pytest.fixture
def paintings():
    """A mock that is called for each window of a destructible that is painted or drafted."""
    with mock.patch.object(painting, "map_chunks", wraps=painting.map_chunks) as counted:
        yield counted


def ground(seed=0, size=(2400, 900)):
    engine = Engine(settings={"gravity": (0, 0)})
    engine.particles.enabled = False
    engine.define("materials", {"turf": {"prefab": "dirt", "rim": {"color": "tan", "width": 4}}})
    fields = {"material": ("turf", "stone")[seed % 2], "chunks": 150, "anchor": "bottom"}
    fields |= {"islands": "stay", "back_wall": 0.5 if seed % 4 < 2 else None}
    looks = {"shape": {"box": size}}
    if seed % 3 == 2:
        image = pygame.Surface(size, pygame.SRCALPHA)
        pygame.draw.ellipse(image, "tan", image.get_rect())
        looks = {"sprite": {"image": image}}
    engine.spawn(destructible=fields, **looks)
    return engine


class Game:
    """Draws on one off-screen Surface, with time for just one piece of painting in a frame."""

    def __init__(self, engine):
        self.engine, self.screen, self.camera = engine, pygame.Surface(SIZE), Camera((0, 0))
        engine.renderer.paint_budget = 0
        for _ in range(budget.EXACT_DRAWS):
            self.frame()

    def frame(self):
        self.screen.fill(SKY)
        self.engine.draw(self.screen, self.camera)
        return pygame.surfarray.array3d(self.screen)

    def exact(self):
        """The same view of a loaded copy, which leaves the game's own caches alone."""
        other = Engine()
        other.restore(self.engine.snapshot())
        other.renderer.paint_budget = math.inf
        return settled_picture(other, self.camera, SIZE)


def inner(mask, depth):
    """The pixels of a mask that are more than `depth` from its edge."""
    return ~painting.texels_near(~mask, depth)


def is_sky(pixels):
    return (pixels == SKY).all(axis=2)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_stand_ins_have_the_right_outline_and_the_picture_becomes_exact(seed):
    chance, engine = random.Random(seed), ground(seed, (1400, 700))
    for _ in range(6):
        place = chance.uniform(-600, 600), chance.uniform(-470, -400)
        block(engine, place, (chance.uniform(30, 260), 60), material="stone", chunks=8)
    game = Game(engine)
    camera, damage = game.camera, engine.destruction
    for _ in range(8):
        if chance.random() < 0.4:
            camera.center = chance.uniform(-600, 600), chance.uniform(-400, 200)
        if chance.random() < 0.5:
            camera.zoom = chance.choice((0.3, 0.6, 1, 1.3, 1.6))
        for _ in range(chance.randrange(3)):
            point = camera.to_world((chance.uniform(-100, 500), chance.uniform(0, 300)))
            chance.choice((damage.carve, damage.explode))(point, chance.uniform(20, 70))
        engine.step()
        shown, exact = is_sky(game.frame()), is_sky(game.exact())
        depth = math.ceil(2 * camera.zoom)  # which is half a texel of an overview
        assert not inner(shown & ~exact, depth).any(), "there is a hole"
        assert not inner(exact & ~shown, depth).any(), "what has gone lingers"
        for _ in range(chance.randrange(6)):
            game.frame()
    for _ in range(120):
        last = game.frame()
    assert np.count_nonzero(last != game.exact()) == 0


@pytest.mark.slow
def test_a_jump_or_a_zoom_paints_a_little_in_each_frame_and_the_middle_first(paintings):
    game = Game(ground(3))
    for game.camera.center, game.camera.zoom in ((800, 100), 1), ((800, 100), 1.5), ((0, 0), 0.6):
        frames = []
        for _ in range(50):
            paintings.reset_mock()
            frames.append(game.frame())
            assert paintings.call_count <= 2
        is_exact = (np.array(frames) == game.exact()).all(axis=3)
        assert is_exact[-1].all()
        assert is_exact[0].mean() < 0.9
    game.camera.center, game.camera.zoom = (-800, 100), 1
    frames = np.array([game.frame() for _ in range(4)])
    is_exact = (frames[-1] == game.exact()).all(axis=2)
    assert is_exact[190:210, 140:160].mean() > is_exact[:20, :20].mean()


def test_a_zoom_opens_no_gap_between_a_crater_and_its_back_wall():
    game = Game(ground(1))
    game.engine.destruction.carve((0, 0), 50)
    game.engine.step()
    for _ in range(60):
        game.frame()
    for _ in range(20):
        game.camera.zoom *= 1.08
        assert not is_sky(game.frame()).any()


@pytest.mark.parametrize("side", [40, 48, 90, 200])
def test_a_back_wall_stays_behind_a_drill(weightless, side):
    weightless.particles.enabled = False
    block(weightless, (0, 0), (side, side), material="stone", anchor="bottom", back_wall=0.5)
    game = Game(weightless)
    covered = inner(~is_sky(game.frame()), 2)
    for step in range(12):
        weightless.destruction.carve((step * 0.5, 0), 10)
        weightless.step()
        assert not is_sky(game.frame())[covered].any()


def test_a_crater_shows_in_its_own_frame_with_no_time_to_paint():
    game = Game(ground(3))
    game.engine.destruction.carve((30, 20), 50)
    game.engine.step()
    assert not inner(is_sky(game.frame()) != is_sky(game.exact()), 1).any()


def test_the_frame_of_a_break_only_drafts_but_a_drill_does_not_stop_the_painting():
    pacer, screen = budget.Pacer(), pygame.Surface(SIZE)

    def may_paint(follows_damage):
        if follows_damage:
            pacer.note_damage()
        return pacer.budget(screen, "level", 1, 1, 0.002).affords(1000)

    assert all(may_paint(True) for _ in range(budget.EXACT_DRAWS))
    may_paint(False)
    assert list(map(may_paint, (False, True, False, False))) == [True, False, False, True]
    assert [may_paint(True) for _ in range(12)] == [False] * 8 + [False, True] * 2


@pytest.mark.parametrize("seed", range(3))
def test_shards_with_no_time_to_be_turned_all_show_and_become_exact(weightless, seed):
    weightless.particles.enabled = False
    game, pixels = Game(weightless), np.random.default_rng(seed)
    for x in range(-150, 151, 60):
        picture = pygame.surfarray.make_surface(pixels.integers(100, 256, (30, 30, 3)))
        weightless.burst(picture, (x, 0), speed=60, rubble={"lifetime": 9})
    with mock.patch.multiple(shard_copies, _LEAST_SECONDS=1e-9, _MOST_SECONDS=1e-9):
        for _ in range(4):
            weightless.step(5)
            shown, exact = game.frame(), game.exact()
            assert (shown != exact).any()
            assert (~is_sky(shown)).sum() == pytest.approx((~is_sky(exact)).sum(), rel=0.25)
    for _ in range(60):
        shown = game.frame()
    assert (shown == exact).all()


def test_new_pieces_show_the_pixels_of_their_parent(weightless):
    weightless.particles.enabled = False
    wall = block(weightless, (0, 0), (360, 260), material="stone", chunks=20)
    game = Game(weightless)
    before = game.frame()
    weightless.destruction.shatter(wall)
    weightless.step()
    assert (game.frame() == before).all()
    assert len(draw_list_of(weightless)._copies.stamps.unfinished) >= 20


def test_the_halves_of_a_small_thing_show_its_pixels_with_no_painting(weightless, paintings):
    weightless.particles.enabled = False
    block(weightless, (0, 0), (60, 40), material="stone", chunks=8)  # whose art is shared
    game = Game(weightless)
    before = game.frame()
    paintings.reset_mock()
    weightless.destruction.slice((3, -50), (3, 50))
    weightless.step()
    assert (game.frame() == before).all()
    assert len(draw_list_of(weightless)._copies.stamps.unfinished) == 2
    assert not paintings.called


@pytest.mark.parametrize("seed", range(4))
def test_a_blast_on_a_wall_leaves_its_cracks_to_a_later_frame(weightless, seed):
    weightless.particles.enabled = False
    block(weightless, (0, 0), (360, 260), material="stone", chunks=300, anchor="bottom", seed=seed)
    game = Game(weightless)
    weightless.destruction.explode((40 * seed, -120), 50, impulse=0)
    weightless.step()
    with mock.patch.object(sheet, "_draw_cracks", wraps=sheet._draw_cracks) as draw_cracks:
        shown = game.frame()
    assert not draw_cracks.called
    assert 0 < (shown != game.exact()).any(axis=2).mean() < 0.01
    for _ in range(60):
        shown = game.frame()
    assert (shown == game.exact()).all()


@pytest.mark.parametrize("way", ["new surface", "no budget", "no window", "restored"])
def test_a_picture_that_is_no_frame_of_a_game_is_exact_at_once(way):
    game = Game(ground())
    game.camera.center = 700, 0
    game.engine.destruction.carve((700, 0), 60)
    game.engine.step()
    assert (game.frame() != game.exact()).any()
    if way == "new surface":
        game.screen = game.screen.copy()
    elif way == "no budget":
        game.engine.renderer.paint_budget = math.inf
    elif way == "no window":
        pygame.display.quit()
    else:
        game.engine.restore(game.engine.snapshot())
    assert (game.frame() == game.exact()).all()


@pytest.mark.parametrize("place", ["kept", "new", "corner", "same"])
def test_a_minimap_and_its_game_keep_their_pictures_unless_they_share_a_place(place, paintings):
    game, kept = Game(ground(size=(600, 400))), pygame.Surface((60, 40))
    game.engine.destruction.carve((0, 0), 50)
    game.engine.step()
    for _ in range(50):
        paintings.reset_mock()
        minimaps = {"kept": kept, "new": kept.copy(), "same": game.screen}
        minimap = minimaps.get(place) or game.screen.subsurface(340, 0, 60, 40)
        game.engine.draw(minimap, Camera((0, 0), zoom=0.1))
        shown = game.frame()
    assert bool(paintings.call_count) == (place == "same")
    assert (shown == game.exact()).all()


def test_views_that_are_no_longer_drawn_are_forgotten():
    game = Game(ground(size=(600, 400)))
    alone = game.engine.renderer.memory_used
    for number in range(1, 7):
        game.engine.draw(pygame.Surface((number, 9)), Camera((0, 0), zoom=0.5**number))
        game.frame()
    assert len(game.engine.renderer._canvases.drawn) == 4
    for _ in range(610):
        game.engine.draw(game.screen, game.camera)
    assert game.engine.renderer.memory_used == alone


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("way", ["despawn", "reset", "carve", "shards"])
def test_a_large_thing_that_goes_leaves_the_picture(way, seed):
    game = Game(engine := ground(seed, (380, 200)))
    (thing,) = engine.entities()
    if seed % 2:
        engine.destruction.carve((0, -100), 30)
        engine.step()
        game.frame()
    if way == "carve":
        engine.destruction.carve((0, 0), 400)
    elif way == "shards":
        engine.set(f"{thing}/destructible.rubble", {"shards": math.inf, "lifetime": 0.05})
        engine.destruction.shatter(thing)
    else:
        getattr(engine, way)(thing)
    for _ in range(30):
        engine.step()
        shown = game.frame()
    assert is_sky(shown).all() == (way != "reset")


def test_a_zoom_leaves_the_art_that_is_out_of_view_alone(weightless):
    for x in range(0, 20_000, 400):
        block(weightless, (x, 0))
    game = Game(weightless)
    game.camera.zoom = 2
    for _ in range(3):
        game.frame()
    assert np.count_nonzero(draw_list_of(weightless)._table.texels == 2) == 1


@pytest.mark.parametrize("seconds", [-1, math.nan, None, "1"])
def test_a_budget_is_a_number_of_seconds(engine, seconds):
    with pytest.raises(ShardkitError, match="paint_budget"):
        engine.renderer.paint_budget = seconds


@pytest.mark.parametrize("seed", range(3))
def test_the_quick_search_for_an_outline_paints_what_the_full_one_does(seed):
    def picture():
        engine = Engine()
        engine.spawn(sprite={"image": image}, destructible={"chunks": 30, "anchor": "bottom"})
        engine.destruction.shatter(engine.entities()[0], speed=200)
        engine.step(5)
        return settled_picture(engine, Camera((0, 0)), SIZE)

    chance, image = random.Random(seed), pygame.Surface((360, 280), pygame.SRCALPHA)
    for _ in range(9):
        place = chance.uniform(140, 220), chance.uniform(100, 180)
        pygame.draw.circle(image, "tan", place, chance.uniform(40, 80))
    quick = picture()
    with mock.patch.object(skin, "_nearest_inside", return_value=None):
        assert (quick == picture()).all()


@pytest.mark.parametrize("seed", range(4))
def test_text_and_bars_are_skipped_only_if_they_are_out_of_view(engine, seed):
    chance = random.Random(seed)
    for _ in range(200):
        offset = chance.uniform(-200, 200), chance.uniform(-200, 200)
        text = {"words": chance.choice(("W@W{}", "a\nb\n{}")), "value": 1e12, "align": "left"}
        item = chance.choice(({"text": text | {"offset": offset}}, {"bar": {"offset": offset}}))
        place = chance.uniform(-3000, 3000), chance.uniform(-600, 600)
        engine.spawn(transform={"position": place}, **item)
    camera = Camera((0, 0), zoom=chance.uniform(0.5, 2))
    engine.draw(pygame.Surface(SIZE), camera)
    texts = list(engine.query(Text))
    entity, text = chance.choice(texts)
    to_the_middle = -engine.get(f"{entity}/transform.position")
    if seed % 2:
        text.offset = to_the_middle
    else:
        engine.set(f"{entity}/text.offset", to_the_middle)
    painter = engine.renderer._hud
    with mock.patch.object(painter, "_draw_item", wraps=painter._draw_item) as drawn:
        engine.draw(screen := pygame.Surface(SIZE), camera)
    assert drawn.call_count < 110
    assert entity in [call.args[2] for call in drawn.call_args_list]
    engine.draw(larger := pygame.Surface((SIZE[0] + 1600, SIZE[1] + 1600)), camera)
    middle = larger.subsurface((800, 800), SIZE)
    assert pygame.image.tobytes(screen, "RGB") == pygame.image.tobytes(middle, "RGB")


@pytest.mark.parametrize("additive", [False, True])
@pytest.mark.parametrize("depth", [16, 32])
def test_thick_smoke_that_is_drawn_small_looks_as_it_does_drawn_large(engine, additive, depth):
    def picture():
        (screen := pygame.Surface(SIZE, depth=depth)).fill(SKY)
        engine.draw(screen)
        return pygame.surfarray.array3d(screen).astype(int)

    style = {"draw": "puffs", "sizes": [110], "alphas": [0.3], "additive": additive}
    places = np.random.default_rng(0).uniform((0, 100), (200, 200), (60, 2))
    engine.particles.throw(ParticleSystem(colors=["gray50"], **style), places, (0, 0))
    engine.step(2)
    small = picture()
    with mock.patch.object(particle_painter, "_THICK", math.inf):
        large = picture()
    assert 0 < np.abs(small - large).mean() < (3 if depth == 32 else 6)


def test_a_game_makes_fewer_pictures_of_puffs_that_look_alike_and_become_exact(engine):
    game = Game(engine)
    style = ParticleSystem(
        draw="puffs", sizes=[20, 40], colors=["white", "red"], lifetime=0.5, lifetime_spread=0.4
    )
    places = np.random.default_rng(0).uniform((-150, -140), (150, -20), (20, 2))
    engine.particles.throw(style, places, (0, 0))
    made_in_game = 0
    with mock.patch.object(particle_pictures, "_tinted", wraps=particle_pictures._tinted) as made:
        for _ in range(15):
            engine.step()
            made.reset_mock()
            shown = game.frame().astype(int)
            made_in_game += made.call_count
    assert 0 < abs(shown - game.exact()).mean() < 1
    with mock.patch.object(particle_pictures, "_tinted", wraps=particle_pictures._tinted) as made:
        other = Engine()
        other.particles.throw(style, places, (0, 0))
        for _ in range(15):
            other.step()
            other.draw(pygame.Surface(SIZE), game.camera)
        made_exactly = made.call_count
    assert made_in_game < 0.7 * made_exactly
    for _ in range(10):
        shown = game.frame()
    assert (shown == game.exact()).all()


def test_the_frame_of_a_break_puts_off_even_a_chore_with_no_texels_to_paint():
    pressed, done = budget.Budget(0.0), []
    pressed.is_pressed = True
    pressed.work_through([budget.Chore(0, lambda: 0, lambda: done.append(True))])
    assert (done, pressed.is_behind) == ([], True)


def test_only_the_frame_of_a_break_is_pressed_even_with_no_time_to_paint():
    pacer, screen = budget.Pacer(), pygame.Surface(SIZE)
    for _ in range(budget.EXACT_DRAWS + 2):
        assert not pacer.budget(screen, "level", 1, 1, 0).is_pressed
    pacer.note_damage()
    assert pacer.budget(screen, "level", 1, 1, 0).is_pressed


def test_painting_gives_way_to_a_tick_that_is_longer_than_usual():
    pacer, screen = budget.Pacer(), pygame.Surface(SIZE)

    def affords_after(tick_seconds):
        pacer.note_tick(tick_seconds)
        return pacer.budget(screen, "level", 1, 1, 0.002).affords(25_000)

    usual = [affords_after(0.005) for _ in range(40)]
    assert usual[-1]
    assert not affords_after(0.009)
    assert affords_after(0.009), "what was put off is owed to the next frame"


@pytest.mark.parametrize("seed", [0, 1, 3])
def test_a_crater_and_a_slice_that_parts_nothing_paint_nothing_in_their_frames(paintings, seed):
    game = Game(ground(seed))
    paintings.reset_mock()
    game.engine.destruction.carve((30, 20), 50)
    game.engine.destruction.slice((-150, -100), (-100, 100))
    game.engine.step()
    shown = game.frame().astype(int)
    assert paintings.call_count == 0
    middle_of_crater = np.s_[210:250, 150:190]
    assert abs(shown - game.exact())[middle_of_crater].mean() < 4


def test_a_level_with_prefabs_works_out_every_look_as_it_loads_and_none_in_play():
    textures.brightness.cache_clear()
    engine = Engine()
    engine.renderer.paint_budget = 0
    engine.define("prefabs", {"pane": {"shape": {"box": (40, 40)}, "body": {"material": "ice"}}})
    screen = pygame.Surface(SIZE)
    engine.draw(screen)
    with mock.patch.object(textures, "_noise", wraps=textures._noise) as noise:
        for _ in range(2 * budget.EXACT_DRAWS):
            engine.draw(screen)
        engine.spawn("pane")
        engine.draw(screen)
    assert not noise.called
    assert screen.get_at((5, 5))[:3] != (0, 0, 0)
