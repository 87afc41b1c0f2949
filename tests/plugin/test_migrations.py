"""Each test saves with one version of a game, and loads with the next."""

from dataclasses import dataclass

import pytest

from shardkit import (
    Actuator,
    CheckpointError,
    Controller,
    Engine,
    EntityRef,
    cache,
    creates,
    input_port,
    output_port,
    uses,
)


@dataclass
class OldArmour:
    hp: float = 10.0
    colour: str = "grey"
    owner: EntityRef = None


@dataclass
class Tank:
    litres: float = 5.0


@dataclass
class OldPump(Actuator):
    rate: float = input_port(1.0)
    flow: float = output_port(0.0)
    tank: Tank = creates("tank")

    def update(self, dt):
        self.flow = self.rate
        self.tank.litres += self.rate


@dataclass
class Dial(Controller):
    shows: float = input_port(-1.0)
    tank: Tank = uses("tank")


def game(armour=OldArmour, pump=OldPump, tank=Tank):
    def plugin(app):
        app.register_repository("tank", tank)
        app.register_part("dial", Dial) if tank is Tank else None
        app.register_component("armour", armour) if armour else None
        app.register_part("pump", pump) if pump else None

    return plugin


@pytest.fixture
def old(write, tmp_path):
    scene = write("""
        prefabs:
          knight: {armour: {hp: 4}}
        entities:
          king: {armour: {hp: 3, owner: mill}}
          mill:
            subsystems:
              works:
                pump: {type: pump, rate: {from: king/armour.hp}}
                dial: {type: dial, shows: {from: pump.flow}}
    """)
    engine = Engine.from_file(scene, plugins=[game()])
    engine.step(2)
    engine.save(tmp_path / "old")
    return tmp_path / "old"


def test_hooks_and_renames_run_in_order_and_a_new_field_takes_its_default(old):
    @dataclass
    class Armour:
        points: float = 1000.0
        owner: EntityRef = None
        rust: float = 0.25

    engine = Engine(plugins=[game(Armour)])
    engine.add_migration(Armour, 3, lambda data: data | {"points": data["points"] * 100})
    engine.add_migration(Armour, 2, rename={"hp": "points", "colour": None})
    engine.restore(old)
    assert engine.get("king/armour") == Armour(300, engine.entity("mill"), 0.25)
    engine.step()
    assert engine.get("mill/works/pump.rate") == 300
    assert engine.get(f"{engine.spawn('knight')}/armour.points") == 400
    engine.set("king/armour.points", 1)
    engine.reset(engine.entity("king"))
    assert engine.get("king/armour.points") == 300
    engine.save(old)
    engine.restore(old)
    assert engine.get("king/armour.points") == 300
    with pytest.raises(CheckpointError, match="'armour' has version 3, and this game knows only 1"):
        Engine.from_checkpoint(old, plugins=[game(Armour)])


def test_links_follow_a_renamed_port(old):
    @dataclass
    class Pump(Actuator):
        speed: float = input_port(1.0)
        output: float = output_port(0.0)
        tank: Tank = creates("tank")

        def update(self, dt):
            self.output = self.speed * 2

    engine = Engine(plugins=[game(pump=Pump)])
    engine.add_migration(Pump, 2, rename={"rate": "speed", "flow": "output"})
    engine.restore(old)
    assert engine.get("mill/works/tank.litres") == 11
    for _ in range(2):
        engine.step(2)
        assert engine.get("mill/works/dial.shows") == 6
        engine.reset(engine.entity("mill"))


def test_a_component_is_replaced_by_two(old):
    @dataclass
    class Hull:
        strength: float = 0.0

    @dataclass
    class Livery:
        colour: str = ""
        owner: EntityRef = None

    def split(_, data):
        return {"hull": {"strength": data.pop("hp")}, "livery": data}

    engine = Engine(plugins=[game(armour=None)])
    engine.register_component("hull", Hull)
    engine.register_component("livery", Livery)
    with pytest.raises(CheckpointError, match="unknown component type 'armour'.*replace_type"):
        engine.restore(old)
    engine.replace_type("component", "armour", split, redirect={"hp": "hull.strength"})
    engine.restore(old)
    assert engine.get("king/livery") == Livery("grey", engine.entity("mill"))
    engine.set("king/hull.strength", 8)
    engine.step()
    assert engine.get("mill/works/pump.flow") == 8
    assert engine.get(f"{engine.spawn('knight')}/hull.strength") == 4


def test_a_part_is_replaced_by_two_and_its_repository_keeps_its_state(old):
    @dataclass
    class Motor(Controller):
        rate: float = input_port(0.0)
        flow: float = output_port(0.0)

        def update(self, dt):
            self.flow = -self.rate

    @dataclass
    class Cistern(Actuator):
        tank: Tank = creates("tank")

    def split(name, data):
        return {f"{name}_motor": {"type": "motor", **data}, "cistern": {"type": "cistern"}}

    engine = Engine(plugins=[game(pump=None)])
    engine.register_part("motor", Motor)
    engine.register_part("cistern", Cistern)
    engine.replace_type("part", "pump", split)
    engine.restore(old)
    engine.step()
    assert engine.get("mill/works/dial.shows") == -3
    assert engine.get("mill/works/dial").tank == Tank(11)


def test_a_hook_that_raises_changes_nothing(old):
    engine = Engine(plugins=[game()])
    engine.add_migration(OldArmour, 2, lambda data: data["mana"])
    before = engine.state_hash()
    with pytest.raises(CheckpointError, match="migration of the component 'armour' raised KeyErr"):
        engine.restore(old)
    assert engine.state_hash() == before


def test_private_data_goes_through_its_own_hooks(tmp_path):
    @dataclass
    class Brain:
        visited: set = cache(set())

        def save_private(self):
            return sorted(self.visited)

        def load_private(self, data):
            self.visited = set(data)

    def plugin(app):
        app.register_component("brain", Brain)

    engine = Engine(plugins=[plugin])
    engine.component(entity := engine.spawn(brain={}), Brain).visited |= {3, 1}
    engine.save(tmp_path / "a")
    loaded = Engine.from_checkpoint(tmp_path / "a", plugins=[plugin])
    assert loaded.component(entity, Brain).visited == {1, 3}
