"""What a plugin puts on chunks stays with the matter, whatever happens to that."""

import random
from dataclasses import dataclass

import numpy as np
import pygame
import pytest
from mirrors import Party
from pictures import assert_draw_alike
from props import ball, block

import shardkit as sk
from shardkit.systems.fracture import compaction


@dataclass
class Mould:
    spores: tuple[int, ...] = ()


@dataclass(frozen=True)
class RotFields:
    rot_speed: float = sk.param(0.5, min=0)


def rot_plugin(app):
    app.extend_section("materials", RotFields)
    app.register_component("mould", Mould)
    app.destruction.pass_to_pieces(Mould)


def area_by_value(engine):
    areas = {}
    for entity, _ in engine.query(sk.Piece):
        chunks = engine.destruction.chunks(entity)
        for value, area in zip(chunks.values("side").tolist(), chunks.areas, strict=True):
            areas[value] = areas.get(value, 0) + area
    return areas


def two_sided(engine, **fields):
    """A slab whose left half has the value 1 and is red, and whose right half has 2."""
    slab = block(engine, (160, 120), (200, 100), pattern="grid", chunks=8, **fields)
    is_left = engine.destruction.chunks(slab).positions[:, 0] < 160
    engine.destruction.set_chunk_values(slab, "side", np.where(is_left, 1, 2))
    engine.destruction.tint(slab, np.outer(is_left, (255, 0, 0, 255)))
    return slab


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("seed", range(8))
def test_values_follow_cuts_renumbering_saves_and_mirrors(weightless, seed, monkeypatch):
    monkeypatch.setattr(compaction, "_FEWEST_RETIRED", 5)
    chance, calls = random.Random(seed), weightless.destruction
    two_sided(weightless, anchor="bottom", islands="stay", levels=chance.choice(((), (3,))))
    party = Party(weightless)
    mirror = party.join()
    for _ in range(12):
        x, y = chance.uniform(60, 260), chance.uniform(70, 170)
        if chance.random() < 0.6:
            calls.carve((x, y), 9)
        else:
            calls.slice((x, 0), (x + chance.uniform(-40, 40), 300))
        party.step()
        if chance.random() < 0.3:
            weightless.restore(weightless.snapshot())
            party.exchange()
    for engine in (weightless, mirror):
        for entity, body, _ in engine.query(sk.Body, sk.Piece):
            chunks = engine.destruction.chunks(entity)
            if body.type == "static":
                assert (chunks.values("side") == np.where(chunks.positions[:, 0] < 160, 1, 2)).all()
    assert area_by_value(mirror) == pytest.approx(area_by_value(weightless))
    assert_draw_alike(weightless, mirror)


def test_fragments_keep_the_value_of_the_chunk_that_crumbled(weightless):
    slab = two_sided(weightless, levels=[3, 2])
    for _ in range(3):
        for entity in weightless.destruction.pieces(slab):
            weightless.destruction.shatter(entity)
        weightless.step()
    assert len(weightless.entities()) > 24
    assert area_by_value(weightless) == pytest.approx({1: 10_000, 2: 10_000}, rel=0.01)


def test_new_matter_has_no_value_and_a_fused_guest_keeps_its_own(weightless):
    calls, slab = weightless.destruction, two_sided(weightless, anchor="bottom")
    guest = block(weightless, (270, 120), (20, 20))
    calls.set_chunk_values(guest, "side", 3)
    calls.fill(pygame.Rect(100, 50, 20, 20), slab)
    calls.fuse(slab, guest)
    weightless.step()
    assert area_by_value(weightless) == pytest.approx({0: 400, 1: 10_000, 2: 10_000, 3: 400}, 0.01)


def test_a_tint_is_drawn_and_can_be_taken_away(weightless):
    def color_at(point):
        weightless.draw(screen := pygame.Surface((320, 240)))
        return screen.get_at(point)[:3]

    twin = block(weightless, (160, 20), (200, 100), pattern="grid", chunks=8)
    plain = color_at((80, 30))
    slab = two_sided(weightless)
    assert (color_at((80, 130)), color_at((80, 30))) == ((255, 0, 0), plain)
    assert color_at((240, 130)) == color_at((240, 30))
    weightless.destruction.tint(slab, (0, 0, 0, 0))
    assert color_at((80, 130)) == plain
    assert weightless.destruction.integrity(twin) == 1


@pytest.mark.parametrize("call", ["weaken", "remove_chunks"])
def test_an_order_finds_its_chunks_after_a_save_and_names_its_cause(weightless, call, tmp_path):
    calls = weightless.destruction
    bar = block(weightless, (0, 0), (200, 20), pattern="grid", chunks=10, anchor="left")
    culprit = ball(weightless, (0, 90))
    for x in (-50, 50):  # so that a save renumbers its chunks
        calls.carve((x, 10), 4)
        calls.carve((x, 9), 5)
        weightless.step()
    is_middle = np.abs(calls.chunks(bar).positions[:, 0] - 10) < 5
    getattr(calls, call)(bar, is_middle, cause="rot", by=culprit)
    weightless.save(tmp_path / "slot")
    with sk.Engine.from_checkpoint(tmp_path / "slot") as loaded:
        party, heard = Party(loaded), []
        for engine in (loaded, party.join()):
            engine.on(sk.SplitEvent, lambda event: heard.append((event.cause, event.by)))
        party.step()
        assert heard == [("rot", culprit)] * 2
        assert loaded.bounds(bar)[2] == pytest.approx(0, abs=0.01)
        assert len(loaded.destruction.pieces(bar)) == (3 if call == "weaken" else 2)
        assert loaded.destruction.family(bar).value_names == []


def test_pieces_inherit_a_copy_of_a_plugins_component():
    with sk.Engine(plugins=[rot_plugin]) as engine:
        crate = engine.spawn(shape={"box": (40, 40)}, destructible={"chunks": 40}, mould={})
        engine.set(f"{crate}/mould.spores", [7])
        engine.destruction.shatter(crate)
        engine.step()
        moulds = [mould for _, mould in engine.query(Mould)]
        assert moulds == [Mould((7,))] * 40
        assert len(set(map(id, moulds))) == 40


def test_materials_take_a_plugins_fields_and_play_without_it(load, tmp_path):
    engine = load("materials: {wood: {rot_speed: 3}}", plugins=[rot_plugin])
    engine.define("materials", {"cork": {"density": 0.001}})
    assert [engine.physics.material(name).rot_speed for name in ("wood", "cork")] == [3, 0.5]
    with engine.record(tmp_path / "run"):
        block(engine, (0, 0))
        engine.step(2)
    with sk.Replay(tmp_path / "run") as replay:
        replay.seek(2)
        assert replay.engine.entities() == engine.entities()
    with pytest.raises(sk.ShardkitError, match="already have a field 'rot_speed'"):
        engine.extend_section("materials", RotFields)


@pytest.mark.parametrize(
    ("call", "arguments", "message"),
    [
        ("set_chunk_values", ("rot", [1, 2]), "one for each of the piece's 8 chunks"),
        ("set_chunk_values", ("rot", np.nan), "finite"),
        ("set_chunk_values", (3, 1), "name: expected text"),
        ("tint", ("redd",), "did you mean 'red'"),
        ("tint", ((0, 0, 0, 300),), "from 0 to 255"),
        ("remove_chunks", ([1],), "one for each of the piece's 8 chunks"),
        ("remove_chunks", (1,), "true or false for each chunk"),
        ("weaken", (-1,), "at least 0"),
        ("remove_chunks", (range(8),), "true or false for each chunk"),
    ],
)
def test_a_bad_array_is_refused_and_changes_nothing(weightless, call, arguments, message):
    slab = two_sided(weightless)
    before = weightless.state_hash()
    with pytest.raises(sk.SceneError, match=message):
        getattr(weightless.destruction, call)(slab, *arguments)
    assert weightless.state_hash() == before


def test_removed_chunks_are_reported_as_a_cut(weightless):
    slab, cuts = two_sided(weightless), []
    weightless.on(sk.CutEvent, cuts.append)
    weightless.destruction.remove_chunks(slab, np.arange(8) == 0, cause="acid")
    weightless.step()
    assert [(cut.cause, cut.removed) for cut in cuts] == [("acid", {"wood": pytest.approx(2500)})]


def test_strength_resists_weakening(weightless):
    slab = two_sided(weightless, strength=4)
    weightless.destruction.weaken(slab, 1)
    weightless.step()
    assert weightless.destruction.integrity(slab) == pytest.approx(0.75)


def test_a_box_of_bodies_may_be_empty_but_not_inside_out(weightless):
    nothing = weightless.physics.bodies_in((0, 0, 9, 9))
    weightless.physics.apply_forces(list(nothing.entities), [])
    for box in ((450, 50, 100, 100), {"circle": 5}):
        with pytest.raises(sk.SceneError, match="box: .* Rect"):
            weightless.physics.bodies_in(box)
