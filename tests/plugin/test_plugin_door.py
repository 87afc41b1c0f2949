"""A plugin outside the package can do what a stock system does."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import pygame
import pytest
from workshop import workshop

from examples.weather_plugin import GustEvent, Sail, Weather, Wind, weather_plugin
from shardkit import (
    Authority,
    CheckpointError,
    Engine,
    EntityRef,
    Mirror,
    Replay,
    SceneError,
    ShardkitError,
    param,
    state,
)
from shardkit.extend import Summary

EVERYTHING = Path(__file__).parents[1] / "scenes" / "everything.yaml"


@pytest.fixture
def engine():
    with Engine(plugins=[weather_plugin]) as engine:
        engine.spawn(name="kite", transform={"position": [50, 50]}, shape={"box": [9, 9]}, sail={})
        yield engine


def blow(engine, ticks=10):
    engine.service(Weather).gust((400, -900))
    engine.step(ticks)


def gold(engine):
    engine.draw(surface := pygame.Surface((300, 300)))
    return pygame.mask.from_threshold(surface, pygame.Color("gold"), (1, 1, 1)).count()


def test_its_state_is_hashed_saved_and_rewound(engine, tmp_path):
    timeline, calm = engine.keep_keyframes(every=5), engine.state_hash()
    engine.repository("wind", Wind).gusts = 1
    assert engine.state_hash() != calm
    blow(engine)
    engine.save(tmp_path / "a.save")
    wind = engine.get("wind.velocity")
    with Engine.from_checkpoint(tmp_path / "a.save", plugins=[weather_plugin]) as loaded:
        assert loaded.state_hash() == engine.state_hash()
    blow(engine)
    timeline.seek(10)
    assert (engine.get("wind.gusts"), engine.get("wind.velocity")) == (2, wind)


def test_a_mirror_has_its_state_its_event_and_its_drawing(engine):
    authority, heard = Authority(engine), []
    with Mirror(plugins=[weather_plugin]) as mirror:
        mirror.on(GustEvent, heard.append)
        assert mirror.get("wind.gusts") == 0
        authority.connect("one")
        for _ in range(2):
            blow(engine, 3)
            for _, message in authority.outgoing():
                mirror.receive(message)
        mirror.catch_up()
        assert (mirror.get("wind"), len(heard)) == (engine.get("wind"), 1)
        assert mirror.get("kite/sail.pushed") == pytest.approx(0.1)
        assert gold(mirror) > 50


@pytest.mark.parametrize("simulate", [False, True])
def test_a_replay_has_its_calls(engine, tmp_path, simulate):
    with engine.record(tmp_path / "a.replay"):
        engine.step(2)
        blow(engine)
    with Replay(tmp_path / "a.replay", plugins=[weather_plugin], simulate=simulate) as replay:
        replay.seek(12)
        assert replay.engine.get("wind") == engine.get("wind")
        assert replay.verify() is None


def test_a_save_of_its_first_version_gains_the_repository_and_the_new_name(tmp_path):
    @dataclass
    class First:
        size: float = param(1.0)

    with Engine(plugins=[lambda app: app.register_component("sail", First)]) as old:
        old.spawn(name="kite", body={}, sail={"size": 4})
        old.save(tmp_path / "a.save")
    with Engine.from_checkpoint(tmp_path / "a.save", plugins=[weather_plugin]) as new:
        assert (new.get("kite/sail"), new.get("wind")) == (Sail(area=4), Wind())


def test_a_scene_may_set_a_world_repository_and_each_world_has_its_own(engine, tmp_path):
    (scene := tmp_path / "a.yaml").write_text("repositories: {wind: {type: wind, fading: 0.1}}")
    blow(engine)
    engine.load_scene(scene)
    assert engine.get("wind") == Wind(fading=0.1)
    scene.write_text("entities: {}")
    engine.reload_scene()
    assert engine.get("wind") == Wind()
    blow(engine)
    engine.clear()
    assert engine.get("wind") == Wind()
    scene.write_text("repositories: {wind: {type: armoury}}")
    with pytest.raises(SceneError, match="a.yaml:1.*'wind' is a Armoury, where a Wind is needed"):
        engine.load_scene(scene)


def test_a_world_repository_forgets_an_entity_that_goes(engine):
    @dataclass
    class Focus:
        on: EntityRef = param(None)

    engine.add_world_repository("focus", Focus)
    engine.set("focus.on", "kite")
    engine.despawn(engine.entity("kite"))
    assert engine.get("focus.on") is None
    with pytest.raises(ShardkitError, match="'wind' is a Wind"):
        engine.add_world_repository("wind", Focus)


def test_a_painter_draws_in_its_layer_until_it_is_disconnected(engine):
    engine.spawn(shape={"box": [40, 40]}, sprite={"color": "red", "layer": 3})
    surface = pygame.Surface((9, 9))
    for layer, color in ((3, "blue"), (2, "red")):
        handle = engine.renderer.add_painter(lambda on, _: on.fill("blue"), layer)
        engine.draw(surface)
        handle.disconnect()
        assert surface.get_at((2, 2)) == pygame.Color(color)


@dataclass
class Trail:
    places: Annotated[set, Summary("a set of places", len)] = state(set())

    def save(self):
        return sorted(self.places)

    def validate_saved(self, data, world):
        if -1 in data:
            raise ValueError("a place is negative")

    def prepare(self, data):
        return lambda: self.places.update(data)

    def clear(self):
        self.places.clear()


def test_a_store_shows_its_repository_and_checks_its_files(engine, tmp_path):
    engine.save(tmp_path / "before.save")
    engine.register_store("trail", trail := Trail(), repositories={"trail": trail})
    engine.observe("trail", (changes := []).append)
    trail.places.add(-1)
    engine.step()
    assert (engine.get("trail.places"), len(changes)) == ({-1}, 1)
    with pytest.raises(CheckpointError, match="a place is negative"):
        engine.save(tmp_path / "a.save")
    engine.restore(tmp_path / "before.save")
    assert engine.get("trail") is trail
    assert not trail.places


def test_the_systems_state_is_in_repositories_that_paths_reach():
    with Engine.from_file(EVERYTHING, plugins=[workshop]) as engine:
        engine.observe(".", (changes := []).append)
        engine.random("mine").random()
        engine.destruction.carve((5, 5), 7)
        assert engine.get("shardkit_destruction.orders.0.radius") == 7
        assert engine.get("shardkit_random.streams.mine") is engine.random("mine")
        assert engine.get("shardkit_stress.structures")
        engine.emit("nothing")
        assert not changes
        engine.step(90)
        engine.restore(engine.snapshot())
        assert engine.get("shardkit_destruction.splits") == engine.destruction.splits > 0
        stock_fields = [info for info in engine.inspect(".") if info.path.startswith("shardkit_")]
        assert "shardkit_flood.water.density" in {info.path for info in stock_fields}
        for info in stock_fields:
            info.kind.encode(info.value)  # as the inspector shows it
            with pytest.raises(SceneError, match="is kept by the game"):
                engine.set(info.path, info.value)
        with pytest.raises(SceneError, match="is kept by the game"):
            engine.link("shardkit_flood.width", "/settings.tick_rate")
