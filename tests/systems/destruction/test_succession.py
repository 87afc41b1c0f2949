"""With `islands: stay`, a terrain lasts as long as any of its islands does."""

import random

import pygame
import pytest
from leniency import allows_idle_fields
from mirrors import Party, assert_in_step
from pictures import assert_draw_alike
from props import ball, hashes, heard
from solidity import assert_colliders_cover_chunks

import shardkit as sk

ISLANDS = [(10, 20, 100, 60), (200, 20, 110, 70), (20, 120, 60, 40), (150, 170, 24, 20)]
LOWEST = 162, 180


def archipelago(engine, **fields):
    image = pygame.Surface((320, 200))
    image.fill("white")
    for island in ISLANDS:
        image.fill("brown", island)
    key = {"image": image, "empty": "white"}
    fields = {"material": "dirt", "anchor": "bottom", "back_wall": 0.5, "destroyed_at": 0} | fields
    return engine.spawn(
        name="land",
        transform={"position": (160, 100)},
        body={"type": "static"},
        destructible={"islands": "stay", "material_map": key, **fields},
    )


def test_a_terrain_goes_on_without_the_island_that_had_its_entity(engine):
    land, calls = archipelago(engine), engine.destruction
    calls.carve(LOWEST, 30)
    engine.step()
    assert (engine.entity("land"), len(calls.pieces(land))) == (land, 3)
    assert calls.integrity(land) == pytest.approx(0.96, abs=0.04)
    calls.repair(land)
    engine.step()
    assert calls.material_at(LOWEST) == "dirt"


def test_one_crater_takes_that_island_and_bites_into_its_heir(engine):
    land, calls = archipelago(engine), engine.destruction
    calls.carve_area(pygame.Rect(140, 60, 100, 140))
    engine.step()
    assert engine.physics.entities_at((290, 40)) == [land]
    assert calls.material_at((220, 80)) is None


def test_the_split_that_ends_that_island_names_the_entity_first(engine):
    land, splits = archipelago(engine, chunks=200), heard(engine, sk.SplitEvent)
    engine.destruction.shatter(land)
    engine.step()
    (split,) = splits
    assert split.pieces[0] == split.entity == land
    assert {engine.component(piece, sk.Body).type for piece in split.pieces[1:]} == {"dynamic"}
    assert engine.physics.entities_at((250, 50)) == [land]


def test_the_heir_keeps_what_hangs_from_it(engine):
    land = archipelago(engine)
    (heir,) = engine.physics.entities_at((250, 50))
    lamp = ball(engine, (250, 130))
    engine.spawn(joint={"type": "pin", "a": heir, "b": lamp, "at": (250, 85)})
    flag = engine.spawn(transform={"position": (250, 20)})
    engine.set_parent(flag, heir)
    engine.destruction.carve(LOWEST, 30)
    engine.step(60)
    assert engine.physics.middle(lamp) == pytest.approx((250, 130), abs=1)
    assert engine.parent(flag) == land
    assert engine.component(flag, sk.Transform).world_position == pytest.approx((250, 20))


def test_an_island_that_the_game_has_moved_is_no_heir(engine):
    land = archipelago(engine)
    (moved,) = engine.physics.entities_at((250, 50))
    engine.component(moved, sk.Transform).position += (500, 0)
    engine.destruction.carve(LOWEST, 30)
    engine.step()
    assert engine.physics.entities_at((750, 50)) == [moved]
    assert engine.physics.entities_at((50, 50)) == [land]


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("seed", range(10))
@allows_idle_fields
def test_a_terrain_is_static_while_any_of_it_hangs_and_alike_everywhere(engine, seed):
    chance, calls = random.Random(seed), engine.destruction
    land = archipelago(engine, chunks=chance.choice((8, 60)), anchor=chance.choice(("bottom", ())))
    party = Party(engine)
    mirror = party.join()
    for _ in range(6):
        if not engine.exists(land):
            break
        at = engine.physics.middle(land) + sk.Vec2(chance.uniform(-15, 15), chance.uniform(-15, 15))
        calls.paint(pygame.Surface((30, 30)), (chance.uniform(0, 300), chance.uniform(0, 80)))
        chance.choice((calls.carve, calls.carve, calls.explode))(at, chance.uniform(15, 75))
        party.step(2)
        types = {piece: engine.component(piece, sk.Body).type for piece in calls.pieces(land)}
        assert types.get(land) == "static" or "static" not in types.values()
        assert_colliders_cover_chunks(engine)
        assert_in_step(engine, mirror)
        restored = sk.Engine()
        restored.restore(engine.snapshot())
        assert_draw_alike(engine, restored)
        assert_draw_alike(engine, mirror)
    engine.restore(engine.snapshot())
    assert hashes(engine, 3) == hashes(restored, 3)


def test_an_heir_that_is_alight_burns_on(engine):
    land, calls = archipelago(engine, material="wood", chunks=30), engine.destruction
    engine.fire.ignite((250, 50), 10)
    engine.step(10)
    calls.carve(LOWEST, 30)
    engine.step()
    assert engine.physics.entities_at((250, 50)) == [land]
    engine.step(30)
    assert engine.fire.burning(land) > 0
    engine.step(1200)
    assert calls.material_at((250, 50)) is None


def test_an_island_that_is_alight_burns_on_when_a_fill_joins_it_to_another(engine):
    land, calls = archipelago(engine, material="wood", chunks=30), engine.destruction
    engine.fire.ignite((250, 30), 5)
    engine.step(2)
    calls.fill(pygame.Rect(155, 70, 60, 110), land, "stone")
    engine.step()
    assert engine.physics.entities_at((250, 30)) == [land]
    engine.step(1200)
    assert calls.material_at((250, 30)) is None
