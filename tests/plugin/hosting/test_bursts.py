import random

import numpy as np
import pygame
import pymunk
import pytest
from props import block, heard, totals
from workshop import workshop

import shardkit as sk

ENTITIES = {"shards": 0}
COLORS = (200, 30, 30), (30, 200, 30), (250, 250, 250)


def invader(scale=4):
    chance, image = random.Random(0), pygame.Surface((10, 8), pygame.SRCALPHA)
    for x, y in np.ndindex(10, 8):
        image.set_at((x, y), chance.choice(COLORS) if abs(x - 4.5) < y + 2 else (0, 0, 0, 0))
    return pygame.transform.scale_by(image, scale)


def sprite_of(image, center, *groups):
    sprite = pygame.sprite.Sprite(*groups)
    sprite.image, sprite.rect = image, image.get_rect(center=center)
    return sprite


def colors_drawn(engine, zoom=1):
    screen = pygame.Surface((400, 400))
    engine.draw(screen, sk.Camera((200, 200), zoom))
    return set(map(tuple, pygame.surfarray.array3d(screen).reshape(-1, 3).tolist())) - {(0, 0, 0)}


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("chunks", [1, 2, 12])
def test_a_burst_flies_apart_fades_and_leaves_nothing(weightless, chunks):
    engine = weightless
    entity = engine.burst(sprite_of(invader(), (200, 200)), chunks=chunks, rubble=ENTITIES)
    assert colors_drawn(engine) == set(COLORS)
    engine.step(15)
    pieces = engine.destruction.pieces(entity)
    reach = np.mean([(engine.physics.middle(each) - (200, 200)).length for each in pieces])
    assert len(pieces) == chunks
    assert 40 < reach < 75 or chunks == 1
    engine.step(100)
    assert (engine.entities(), colors_drawn(engine)) == ([], set())
    assert not engine.physics.space.shapes
    assert not engine.snapshot().data["stores"]["destructibles"]["assets"]


def test_the_same_picture_is_cut_once(engine):
    first, second = (engine.burst(invader(), (x, 0), rubble=ENTITIES) for x in (0, 90))
    assert engine.destruction.family(first).asset is engine.destruction.family(second).asset


@pytest.mark.parametrize("zoom", [0.5, 1, 3])
def test_pixel_art_and_its_dust_keep_to_its_own_colours(weightless, zoom):
    weightless.burst(invader(), (200, 200))
    weightless.step(8)
    assert weightless.particles.count > 10
    assert colors_drawn(weightless, zoom) == set(COLORS)


def test_pieces_land_on_the_games_walls_and_do_not_stop_its_hero(engine):
    engine.add_walls([pygame.Rect(-900, 100, 1800, 20)])
    entity = engine.burst(invader(), (0, 60), 60, rubble=ENTITIES | {"lifetime": 9})
    engine.step(120)
    assert all(80 < engine.physics.middle(e).y < 100 for e in engine.destruction.pieces(entity))
    hero = pygame.Rect(-200, 70, 20, 30)
    assert not engine.physics.move_rect(hero, (400, 0)).right
    assert engine.physics.move_rect(hero, (400, 0), mask={"except": []}).right


@pytest.mark.parametrize(
    ("arguments", "keys", "words"),
    [
        ((invader(),), {}, "needs a center"),
        ((3, (0, 0)), {}, "expected a Surface"),
        ((invader(), (0, 0), -1), {}, "speed"),
        ((invader(), (0, 0)), {"chunk": 3}, "chunks"),
        ((invader(), (0, 0)), {"rubble": {"lifetim": 3}}, "lifetime"),
        ((invader(), (0, 0)), {"velocity": 3}, "velocity"),
        ((invader(), (0, 0)), {"layer": "top"}, "layer"),
    ],
)
def test_a_bad_burst_is_refused_and_changes_nothing(engine, arguments, keys, words):
    before = engine.state_hash()
    with pytest.raises(sk.SceneError, match=words):
        engine.burst(*arguments, **keys)
    assert engine.state_hash() == before


@pytest.mark.parametrize("seed", range(8))
def test_shattered_pieces_fly_outward_and_keep_their_momentum(weightless, seed):
    chance = random.Random(seed)
    size, speed = (chance.uniform(20, 90), chance.uniform(20, 90)), chance.uniform(50, 900)
    crate = block(
        weightless, (0, 0), size, body={"velocity": (30, 0)}, chunks=chance.randint(4, 30)
    )
    before = totals(weightless)[:3]
    weightless.destruction.shatter(crate, speed)
    weightless.step()
    assert totals(weightless)[:3] == pytest.approx(before, abs=1e-6)
    speeds = [
        (weightless.get(f"{e}/body.velocity") - (30, 0)).dot(
            weightless.physics.middle(e).normalized()
        )
        for e in weightless.destruction.pieces(crate)
    ]
    assert np.mean(speeds) == pytest.approx(speed, rel=0.2)


@pytest.mark.parametrize(("settings", "rubble"), [({"damping": 0.02}, {}), ({}, {"drag": 4})])
def test_seen_from_above_rubble_comes_to_rest(settings, rubble):
    engine = sk.Engine(settings={"gravity": (0, 0), **settings})
    crate = block(engine, (0, 0), rubble=rubble)
    engine.destruction.shatter(crate, 200)
    engine.step(10)
    engine.restore(engine.snapshot())
    engine.step(200)
    pieces = engine.destruction.pieces(crate)
    assert all(engine.physics.body(each).is_sleeping for each in pieces)
    assert 45 < np.mean([engine.physics.middle(each).length for each in pieces]) < 90


def test_rubble_has_its_own_tags_and_collision_type_and_the_original_is_still_reported(engine):
    own = {"rubble": {"tags": "shard", "collision_type": 9}}
    enemy = engine.spawn(
        tags="enemy", shape={"circle": 20}, body={"collision_type": 2}, destructible=own
    )
    deaths = heard(engine, sk.DestroyedEvent, tag="enemy")
    engine.destruction.shatter(enemy)
    engine.step()
    assert (len(deaths), engine.tagged("enemy")) == (1, [])
    assert engine.tagged("shard") == engine.destruction.pieces(enemy)
    assert {shape.collision_type for shape in engine.physics.space.shapes} == {9}


def test_a_followed_sprite_pushes_rubble_sets_off_triggers_and_goes_when_killed(engine):
    engine.add_walls([(-900, 100, 1800, 20)])
    zone = {"watch": {"zone": {"type": "trigger_zone", "tag": "hero"}}}
    sensor = {"type": "static", "sensor": True}
    engine.spawn(
        transform={"position": (150, 80)}, shape={"circle": 9}, body=sensor, subsystems=zone
    )
    engine.destruction.shatter(crate := block(engine, (60, 90), (20, 20), chunks=3))
    hero = sprite_of(invader(), (0, 84), pygame.sprite.Group())
    entity, visits = engine.follow(hero, tags="hero"), heard(engine, sk.TriggerEvent)
    for _ in range(70):
        hero.rect = (
            engine.physics.move_rect(hero.rect, (3, 5)).rect if engine.tick > 9 else hero.rect
        )
        engine.update(1 / 60)
    assert hero.rect.midbottom == (180, 100)
    assert max(engine.physics.middle(e).x for e in engine.destruction.pieces(crate)) > 195
    assert [(event.visitor, event.entered) for event in visits] == [(entity, True), (entity, False)]
    hero.kill()
    engine.step()
    assert not engine.exists(entity)


def test_a_followed_rect_is_in_the_recording_and_is_followed_after_a_rewind(engine, tmp_path):
    rect, recorder = pygame.Rect(0, 0, 20, 20), engine.record(tmp_path / "run")
    entity = engine.follow(rect)
    start = engine.snapshot()
    for _ in range(9):
        rect.x, rect.width = rect.x + 4, rect.width + 2
        engine.update(1 / 60)
    recorder.close()
    assert sk.Replay(tmp_path / "run", plugins=[workshop]).verify() is None
    engine.restore(start)
    engine.step()
    assert engine.bounds(entity) == (36, 0, 74, 20)


@pytest.mark.parametrize("way", ["followed", "adopted", "carved away"])
def test_pieces_carry_the_frame_that_the_game_was_showing(weightless, way):
    engine, frame = weightless, pygame.Surface((40, 40))
    frame.fill("red")
    enemy = sprite_of(frame, (200, 200), pygame.sprite.Group())
    if way == "adopted":
        body = pymunk.Body(1, 100)
        body.position, _ = (200, 200), pymunk.Poly.create_box(body, (40, 40))
        entity = engine.adopt(body, lambda: enemy.image)
    else:
        entity = engine.follow(enemy, destructible={})
    engine.particles.enabled, handed = False, heard(engine, sk.HandedOverEvent)
    engine.step()
    assert colors_drawn(engine) == set()
    enemy.image = pygame.Surface((40, 40))
    enemy.image.fill("blue")
    engine.destruction.carve((200, 200), 50 if way == "carved away" else 8)
    engine.step()
    engine.destruction.carve((190, 190), 5)
    engine.step()
    assert colors_drawn(engine) == (set() if way == "carved away" else {(0, 0, 255)})
    assert handed == [sk.HandedOverEvent(entity, None if way == "adopted" else enemy)]
    assert enemy.alive() == (way == "adopted")


@pytest.mark.parametrize("kind", ["Group", "RenderUpdates", "LayeredUpdates", "LayeredDirty"])
def test_any_group_shows_what_draw_does(weightless, kind):
    engine, group = weightless, getattr(pygame.sprite, kind)()
    engine.particles.enabled = False
    engine.fill_group(group, layer=3)
    wall = block(engine, (200, 330), (380, 100), anchor="bottom")
    engine.burst(invader(), (200, 120), 90)
    screen, background, expected = (pygame.Surface((400, 400)) for _ in range(3))
    for tick in range(75):
        if tick == 40:
            engine.destruction.carve((200, 290), 30, only=wall)
        engine.step()
        group.clear(screen, background)
        group.draw(screen)
    engine.draw(expected)
    gap = np.abs(pygame.surfarray.array3d(screen).astype(int) - pygame.surfarray.array3d(expected))
    assert (gap.max(axis=2) > 40).sum() < 300
    assert {sprite.layer for sprite in group} == {3}


def test_a_solid_follower_is_a_lift_for_other_rects_and_not_for_its_own(engine):
    lift, hero = pygame.Rect(0, 100, 80, 10), pygame.Rect(10, 70, 10, 20)
    entity = engine.follow(lift, solid=True)
    for _ in range(20):
        lift.update(engine.physics.move_rect(lift, (0, -2)).rect)
        engine.step()
        hero.update((moved := engine.physics.move_rect(hero, (0, 9))).rect)
    assert (hero.bottom, moved.entities) == (60, (entity,))


def test_a_followed_sprite_that_is_reset_is_followed_again(weightless):
    enemy = sprite_of(invader(), (0, 0), group := pygame.sprite.Group())
    entity = weightless.follow(enemy, destructible={})
    weightless.destruction.shatter(entity)
    weightless.step()
    weightless.reset(entity)
    group.add(enemy)
    enemy.rect.center = (90, 90)
    weightless.step()
    assert weightless.physics.entities_at((90, 90)) == [entity]


def test_the_pieces_of_a_burst_break_nothing(weightless):
    pane = block(weightless, (60, 0), (10, 200), material="glass", anchor="bottom")
    weightless.burst(invader(8), (0, 0), 2000, material="metal", rubble=ENTITIES)
    weightless.step(20)
    assert weightless.destruction.integrity(pane) == 1


def test_a_misplaced_keyword_is_told_where_it_belongs(engine):
    with pytest.raises(sk.SceneError, match=r"write rubble=\{'lifetime'"):
        engine.burst(invader(), (0, 0), lifetime=3)
    with pytest.raises(sk.SceneError, match=r"write destructible=\{'material'"):
        engine.follow(pygame.Rect(0, 0, 9, 9), material="glass")


def test_a_burst_of_more_specks_than_pixels_keeps_the_largest_and_says_so(weightless):
    with pytest.warns(RuntimeWarning, match="at most 1,000 pieces"):
        entity = weightless.burst(pygame.Surface((8, 8)), (0, 0), chunks=1200, rubble=ENTITIES)
    pieces = weightless.destruction.pieces(entity)
    kept = sorted(weightless.physics.collider(piece).area for piece in pieces)
    cut = np.sort(weightless.destruction.family(entity).chunks.area)
    assert kept == pytest.approx(cut[-1000:])


@pytest.mark.slow
@pytest.mark.parametrize(("side", "pieces"), [(40, 1600), (100, 5000)])
def test_a_burst_has_no_more_bodies_than_pixels_or_than_the_limit(weightless, side, pieces):
    with pytest.warns(RuntimeWarning, match=f"at most {pieces:,} pieces"):
        weightless.burst(pygame.Surface((side, side)), (0, 0), chunks=5500, rubble=ENTITIES)
    assert len(weightless.physics.space.shapes) == pieces


@pytest.mark.parametrize("smallest", [70, 1e6])
def test_pieces_of_a_burst_under_the_smallest_size_are_dust_but_one_is_left(weightless, smallest):
    entity = weightless.burst(invader(), (0, 0), rubble=ENTITIES | {"smallest": smallest})
    cut = weightless.destruction.family(entity).chunks.area
    weightless.restore(weightless.snapshot())
    assert len(weightless.entities()) == max((cut >= smallest).sum(), 1) < len(cut)
    weightless.step(100)
    assert not weightless.entities()
