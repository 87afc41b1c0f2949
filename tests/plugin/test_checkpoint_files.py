"""Checkpoints as files: a host's data, moved folders, borrowed Spaces, and files that are wrong."""

import json
import resource
import shutil
import signal
import zipfile
from dataclasses import dataclass

import numpy as np
import pygame
import pymunk
import pytest
from archives import edited
from battle import battle
from props import ball, block, heard
from workshop import workshop

from shardkit import CheckpointError, Engine, RestoreEvent, SpawnEvent, TickEndEvent, Weapon
from shardkit.cli import main


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("saves") / "battle.save"
    battle().save(path)
    return path


def picture(engine):
    surface = pygame.Surface((200, 200))
    engine.draw(surface, (-100, -100))
    return pygame.image.tobytes(surface, "RGB")


def test_a_checkpoint_of_format_1_opens_whole(repository):
    engine = Engine.from_checkpoint(repository / "tests/saves/format_1.save", plugins=[workshop])
    facts = engine.checkpoint_info(repository / "tests/saves/format_1.save").data
    assert (engine.tick, engine.entities()) == (44, facts["entities"])
    for path, value in facts["values"].items():
        assert np.array_equal(engine.get(path), value), path
    assert engine.particles.count == facts["particles"]
    assert engine.destruction.pieces(engine.entity("wall")) == facts["wall"]
    assert engine.physics.entities_at((2700, 560)) == []
    engine.step(120)
    assert engine.get("tank/left_gun/weapon.ammo") < facts["values"]["tank/left_gun/weapon.ammo"]


def test_a_menu_reads_the_hosts_data_without_the_world(engine, tmp_path):
    screen = pygame.Surface((1280, 720))
    screen.fill("red")
    engine.step(30)
    engine.save(tmp_path / "a", data={"score": 7, "level": "Schloß"}, thumbnail=screen)
    broken = edited(tmp_path / "a", tmp_path / "b", dict.clear)
    info = Engine.checkpoint_info(broken)
    assert (info.tick, info.seconds, info.data) == (30, 0.5, {"score": 7, "level": "Schloß"})
    thumbnail = pygame.surfarray.make_surface(info.thumbnail)
    assert (thumbnail.get_size(), thumbnail.get_at((9, 9)).g) == ((320, 180), 0)
    restores = heard(engine, RestoreEvent)
    engine.restore(tmp_path / "a")
    assert restores == [RestoreEvent(30, {"score": 7, "level": "Schloß"})]


@pytest.mark.slow
def test_parts_find_their_own_repositories_and_listeners_stay(saved):
    engine = Engine(plugins=[workshop])
    spawns = heard(engine, SpawnEvent)
    engine.restore(saved)
    assert spawns == []
    left, right = (engine.repository(f"tank/{s}_gun/weapon", Weapon) for s in ("left", "right"))
    before = left.ammo, right.ammo
    engine.step(60)
    assert (before[0] - left.ammo, before[1] - right.ammo) == (2, 2)
    assert engine.get("bench/kit.rival") == engine.entity("lamp")
    assert spawns


def test_a_save_in_a_listener_waits_for_the_end_of_the_tick(engine, tmp_path):
    engine.on(TickEndEvent, lambda event: event.tick == 3 and engine.save(tmp_path / "a"))
    engine.step(5)
    assert Engine.checkpoint_info(tmp_path / "a").tick == 3


def test_it_opens_after_its_scene_has_gone_and_its_folder_has_moved(write, tmp_path):
    image = pygame.Surface((40, 40))
    image.fill("orange")
    scene = write("entities: {a: {sprite: {image: ../a.png}, destructible: {}}}", "old/lv/s.yaml")
    pygame.image.save(image, tmp_path / "old" / "a.png")
    engine = Engine.from_file(scene)
    image.fill("blue")
    engine.spawn(transform={"position": (60, 0)}, sprite={"image": image})
    engine.destruction.carve((10, 10), 8)
    engine.step()
    engine.save(tmp_path / "old" / "slot")
    engine.save(tmp_path / "outside")
    expected = picture(engine)
    scene.unlink()
    shutil.move(tmp_path / "old", tmp_path / "new")
    assert picture(Engine.from_checkpoint(tmp_path / "new" / "slot")) == expected
    with pytest.raises(CheckpointError, match="a.png.*pass root="):
        Engine.from_checkpoint(tmp_path / "outside")
    assert (
        picture(Engine.from_checkpoint(tmp_path / "outside", root=tmp_path / "new/lv")) == expected
    )


def test_with_a_borrowed_space_the_hosts_bodies_are_left_alone(tmp_path):
    space, theirs = pymunk.Space(), pymunk.Body(1, 1)
    space.add(theirs, pymunk.Circle(theirs, 5))
    space.gravity, theirs.position = (0, 900), (300, 0)
    engine = Engine(space=space)
    ours = ball(engine, (0, 0))
    engine.save(tmp_path / "a")
    engine.step(20)
    fallen = theirs.position
    engine.restore(tmp_path / "a")
    assert (engine.physics.body(ours).position, theirs.position) == ((0, 0), fallen)
    engine.step()
    assert (engine.physics.space, len(space.bodies), space.iterations) == (space, 2, 10)
    with pytest.raises(CheckpointError, match="Space is borrowed"):
        engine.save(tmp_path / "b", sync=True)
    assert not (tmp_path / "b").exists()


@pytest.mark.parametrize("borrowed", [True, False])
def test_an_adopted_body_is_whole_or_broken_as_the_checkpoint_has_it(tmp_path, borrowed):
    def game():
        engine = Engine(space=pymunk.Space() if borrowed else None)
        body = pymunk.Body(5, 500)
        engine.physics.space.add(body, pymunk.Poly.create_box(body, (40, 40)))
        return engine, body, engine.adopt(body, chunks=6)

    engine, _, crate = game()
    engine.save(tmp_path / "whole")
    engine.destruction.shatter(crate)
    engine.step()
    engine.save(tmp_path / "broken")
    engine, body, crate = game()
    engine.restore(tmp_path / "broken")
    assert len(engine.physics.space.bodies) == len(engine.destruction.pieces(crate)) == 6
    engine.restore(tmp_path / "whole")
    engine.step()
    assert list(engine.physics.space.bodies) == [body] == [engine.physics.body(crate)]


def test_sync_keeps_the_objects_that_a_host_holds_and_refuses_to_drop_its_bodies(tmp_path):
    engine = battle()
    weapon = engine.repository("tank/left_gun/weapon", Weapon)
    engine.save(tmp_path / "a", sync=True)
    assert engine.repository("tank/left_gun/weapon", Weapon) is weapon
    engine.physics.space.add(pymunk.Body(1, 1))
    with pytest.raises(CheckpointError, match="that the host made"):
        engine.save(tmp_path / "a", sync=True)


def _bomb(_, path):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("header.json", "w") as member,
    ):
        for _ in range(513):
            member.write(bytes(2**20))


def _flipped(source, path):
    content = bytearray(source.read_bytes())
    content[len(content) // 2] ^= 0xFF
    path.write_bytes(content)


def _in_world(change):
    return lambda source, path: edited(source, path, lambda state: change(state["world"]))


def _first(world, component):
    return world["components"][component]["values"][0]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda source, path: None, "cannot read the file: no such file"),
        (lambda source, path: path.mkdir(), "cannot read the file"),
        (lambda source, path: path.write_bytes(b""), "not a shardkit checkpoint"),
        (lambda source, path: path.write_text("entities: {}"), "not a shardkit checkpoint"),
        (lambda source, path: path.write_bytes(source.read_bytes()[:-900]), "cut short"),
        (_flipped, "damaged"),
        (lambda source, path: zipfile.ZipFile(path, "w").close(), "not one that shardkit saved"),
        (lambda s, path: edited(s, path, lambda h: h.update(format=2), "header.json"), "newer"),
        (_bomb, "limit of 512 MB"),
        (_in_world(lambda w: _first(w, "body").update(mass=-1)), "'mass' is not valid"),
        (_in_world(lambda w: _first(w, "kit").update(sise=1)), "no field 'sise'"),
        (
            _in_world(lambda w: w["subsystems"][0]["parts"][0].update(type="os.system")),
            "unknown part type 'os.system'",
        ),
    ],
)
def test_a_file_that_is_wrong_is_refused_and_changes_nothing(saved, tmp_path, spoil, cause):
    engine = Engine(plugins=[workshop])
    crate = block(engine, (0, 0))
    before, body = engine.state_hash(), engine.physics.body(crate)
    spoil(saved, tmp_path / "bad")
    with pytest.raises(CheckpointError, match=f"bad: .*{cause}"):
        engine.restore(tmp_path / "bad")
    assert (engine.state_hash(), engine.physics.body(crate)) == (before, body)


def test_a_type_that_no_plugin_registers_is_named(saved):
    with pytest.raises(CheckpointError, match="unknown component type 'kit'"):
        Engine.from_checkpoint(saved)


def test_a_full_disk_leaves_the_earlier_save(tmp_path):
    engine = battle()
    engine.save(tmp_path / "a")
    earlier, limits = (tmp_path / "a").read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    engine.step()
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4096, limits[1]))
    try:
        with pytest.raises(CheckpointError, match="cannot write the file: file too large"):
            engine.save(tmp_path / "a")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [earlier]


def test_what_cannot_be_saved_is_named(engine, tmp_path):
    @dataclass
    class Stray:
        pass

    with pytest.raises(CheckpointError, match="its data cannot be saved: a set is not plain"):
        engine.save(tmp_path / "a", data={1})
    engine.add_component(engine.spawn(name="odd"), Stray())
    with pytest.raises(CheckpointError, match="Stray of entity 'odd'.*register_component"):
        engine.save(tmp_path / "a")
    assert list(tmp_path.iterdir()) == []


def test_run_saves_and_goes_on_from_a_checkpoint(scenes, tmp_path, capsys):
    def run(*words):
        assert main(["run", *map(str, words), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    first = run(scenes / "two_guns.yaml", "--ticks", 90, "--save", tmp_path / "a")
    assert run(tmp_path / "a", "--ticks", 0) == first
    later = run(tmp_path / "a", "--ticks", 60)
    assert (later["tick"], later["splits"] > first["splits"] > 0) == (150, True)
    (tmp_path / "a").write_bytes((tmp_path / "a").read_bytes()[:999])
    assert main(["run", str(tmp_path / "a")]) == 2
    assert "cut short" in capsys.readouterr().err
