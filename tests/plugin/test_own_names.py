"""A game's own name wins over a stock one, so that adding stock names breaks no game."""

from dataclasses import dataclass

import pytest
from mirrors import Party, assert_in_step

from shardkit import Actuator, Engine, ExplosionEvent, Explosive, Material, Replay, ShardkitError
from shardkit.engine import engine as engine_module, stock


@dataclass
class Afterglow:
    seconds: float = 1.0


@dataclass
class Fuse:
    length: int = 3


@dataclass
class Popgun(Actuator):
    corks: int = 2


def game(app):
    app.register_component("afterglow", Fuse)


@pytest.fixture
def later_release(monkeypatch, write):
    """Its stock has gained a component, a material, a prefab and a library."""
    library = write(
        "prefabs: {spark: {afterglow: {seconds: 9}}, hero: {tags: stock}}", "sparks.yaml"
    )

    def stock_plugin(app):
        stock.stock_prefabs_plugin(app)
        app.register_component("afterglow", Afterglow)
        app.define("materials", {"sand": {"density": 0.5, "friction": 0.123}})
        app.register_library("sparks", library)

    return lambda: monkeypatch.setattr(engine_module, "stock_prefabs_plugin", stock_plugin)


def test_a_games_component_keeps_its_name_in_code_scenes_saves_and_mirrors(
    later_release, write, tmp_path
):
    scene = write("entities: {bomb: {afterglow: {length: 5}}}")
    Engine.from_file(scene, plugins=[game]).save(tmp_path / "old")
    later_release()
    for opener, path in ((Engine.from_file, scene), (Engine.from_checkpoint, tmp_path / "old")):
        engine = opener(path, plugins=[game])
        assert engine.get("bomb/afterglow") == Fuse(5)
    engine.add_component(engine.entity("bomb"), Afterglow(4))
    engine.save(tmp_path / "new")
    loaded = Engine.from_checkpoint(tmp_path / "new", plugins=[game])
    assert loaded.get("bomb/afterglow") == Fuse(5)
    assert loaded.get("bomb/shardkit_afterglow.seconds") == 4
    assert_in_step(engine, Party(engine, [game]).join())


def test_a_games_material_and_prefab_take_nothing_from_later_namesakes(later_release, write):
    later_release()
    write("prefabs: {hero: {tags: mine}}", "mine.yaml")
    scene = write(
        """
        include: [mine.yaml, sparks]
        materials: {sand: {density: 0.25}, wood: {density: 0.25}}
        entities: {hero: {prefab: hero}, spark: {prefab: spark}}
        """
    )
    engine = Engine.from_file(scene, plugins=[game])
    assert engine.definition("materials", "sand") == Material(density=0.25)
    assert engine.definition("materials", "wood").look == "wood"  # as it was released
    assert engine.tags(engine.entity("hero")) == {"mine"}
    assert engine.components(engine.entity("spark")) == [Afterglow(9)]


def test_a_prefab_that_is_defined_in_code_wins_over_an_included_stock_one(engine, write):
    engine.define("prefabs", {"crate": {"tags": "mine"}})
    engine.load_scene(write("{include: stock, entities: {box: {prefab: crate}}}"))
    box = engine.entity("box")
    assert (engine.tags(box), engine.components(box)) == ({"mine"}, [])


def test_stock_prefabs_go_on_working_beside_a_games_namesakes(write):
    def takes_names(app):
        app.register_component("explosive", Fuse)
        app.register_part("gun", Popgun)
        app.register_repository("weapon", Afterglow)

    scene = write(
        """
        include: stock
        entities:
          ground: {prefab: ground, tags: player, transform: {position: [300, 60]}}
          turret: {prefab: turret}
          toy: {explosive: {length: 8}, subsystems: {arms: {gun: {type: gun, corks: 5}}}}
        """
    )
    engine, blasts = Engine.from_file(scene, plugins=[takes_names]), []
    engine.on(ExplosionEvent, blasts.append)
    engine.step(60)
    assert (engine.get("toy/explosive.length"), engine.get("toy/arms/gun.corks")) == (8, 5)
    assert blasts
    assert engine.has(engine.spawn("shell"), Explosive)


def test_every_stock_type_gives_way_but_for_those_of_the_first_release_that_code_names():
    first = {"transform", "shape", "body", "collider", "joint", "sprite", "destructible", "piece"}
    refused, engine = set(), Engine()
    registrars = {"components": engine.register_component, "parts": engine.register_part}
    registrars["repositories"] = engine.register_repository
    for category, register in registrars.items():
        for entry in list(engine.registered()[category]):
            try:
                register(
                    entry.name, dataclass(type("Own", (Actuator,) * (category == "parts"), {}))
                )
            except ShardkitError:
                refused.add(entry.name)
    assert refused == first | {"map_properties", "settings"}


def test_files_say_whose_a_name_was(repository, tmp_path):
    def takes_names(app):
        app.register_component("explosive", Fuse)
        app.register_part("gun", Popgun)

    released = repository / "tests" / "released" / "54cd9ad" / "collapse.save"
    engine = Engine.from_checkpoint(released, plugins=[takes_names])
    assert engine.get("turret/cannon/weapon.ammo") == 7
    assert engine.has(shell := engine.spawn("shell"), Explosive)
    with engine.record(tmp_path / "run"):
        toy = engine.spawn(explosive={"length": 8})
    engine.save(tmp_path / "slot")
    shown = Replay(tmp_path / "run").engine
    assert (shown.components(toy), shown.has(shell, Explosive)) == ([], True)
    assert shown.get("turret/cannon/weapon.ammo") == 7
    with pytest.raises(ShardkitError, match="unknown component type 'explosive'; add its plugin"):
        Engine.from_checkpoint(tmp_path / "slot")


def test_a_game_cannot_register_one_of_its_own_names_twice(engine):
    engine.register_component("drop", Fuse)
    with pytest.raises(ShardkitError, match="Fuse is already registered as the component 'drop'"):
        engine.register_component("drop", Afterglow)
