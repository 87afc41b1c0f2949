"""Rounds of play, each of which makes things and lets them go again.

A round takes a `Yard`. What it makes differs from all that came before, in name, tag, size or
picture, so that nothing can keep it under a key that comes up again.
"""

import contextlib
import random
from dataclasses import dataclass

import esper
import pygame
import pymunk
from mirrors import Party
from props import ball, block

import shardkit as sk

ROUNDS = {}
_BRIEF = {"lifetime": 0.02, "fade": 0}
_SCENE = """
prefabs:
  crate{number}: {{shape: {{box: [{side}, 20]}}, destructible: {{chunks: 2}}}}
entities:
  crate{number}: {{prefab: crate{number}, tags: [level{number}], sprite: {{color: red}}}}
  sign: {{text: {{words: level {number}, anchor: center}}}}
  referee: {{rules: [{{when: start, shake: {side}}}]}}
"""


class Yard:
    """An engine, and what a game keeps from one round to the next."""

    def __init__(self, folder):
        self.engine = sk.Engine()
        self.engine.renderer.memory_limit = 200_000
        self.folder = folder
        self.chance = random.Random(0)
        self.screen = pygame.Surface((120, 120))
        self.number = 0
        self._kept = None

    def play(self, play_round):
        self.number += 1
        play_round(self)

    def kept(self, make):
        """Gives what `make` gave in the first round."""
        self._kept = self._kept or make()
        return self._kept

    def word(self):
        return f"word{self.number}"

    def side(self):
        return self.chance.uniform(20, 40)

    def picture(self):
        image = pygame.Surface((16, 16), pygame.SRCALPHA)
        image.fill([self.chance.randrange(256) for _ in range(3)])
        return pygame.transform.rotozoom(image, self.chance.uniform(0, 360), self.side() / 30)

    def crate(self, at=(60, 60), **destructible):
        return block(self.engine, at, (self.side(), 30), chunks=3, **destructible)

    def scene(self):
        path = self.folder / "scene.yaml"
        path.write_text(_SCENE.format(number=self.number, side=self.side()), encoding="utf-8")
        return path

    def frame(self, ticks=1):
        self.engine.step(ticks)
        self.engine.draw(self.screen)

    def let_dust_clear(self):
        """Lets two seconds pass, on a mirror too."""
        self.engine.step(120)
        if isinstance(self._kept, Party):
            self._kept.exchange()
            self._kept.authority.peers[0].step(120)

    def sweep(self):
        """Shows what there is, and despawns it."""
        self.frame()
        self.engine.despawn_all(self.engine.entities())
        self.frame()


def a_round(play_round):
    ROUNDS[play_round.__name__] = play_round
    return play_round


@dataclass
class Note:
    words: str = ""


@a_round
def names_and_tags(yard):
    engine, word = yard.engine, yard.word()
    parent = engine.spawn(name=word, tags=[word], children={word: {"tags": [f"{word}s"]}})
    child = engine.spawn(name=f"{word}_child")
    engine.set_parent(child, parent)
    engine.set_tags(child, [f"{word}_new"])
    assert engine.tagged(word) == [engine.entity(word)]
    engine.spawn_built([[sk.Transform()]], [f"{word}_built"])
    engine.despawn(parent)
    yard.sweep()


@a_round
def components_and_subsystems(yard):
    engine, word = yard.engine, yard.word()
    entity = yard.kept(lambda: ball(engine, (0, 0), name="ball"))
    engine.add_component(entity, Note(word))
    engine.add_subsystem(entity, word, {"timer": {"type": "timer"}})
    engine.set(f"ball/{word}/timer.interval", yard.side())
    engine.get(f"ball/{word}/timer.rang")
    engine.inspect(f"ball/{word}")
    engine.step()
    engine.remove_subsystem(entity, word)
    engine.remove_component(entity, Note)
    engine.reset(entity)


@a_round
def links_and_repositories(yard):
    engine, word = yard.engine, yard.word()
    entity = engine.spawn(name=word, bar={}, repositories={word: {"type": "number"}})
    engine.repositories(entity)
    engine.link(f"{word}/bar.value", f"{word}/{word}.value")
    yard.sweep()


@a_round
def bodies_and_joints(yard):
    engine, physics = yard.engine, yard.engine.physics
    engine.spawn(shape={"box": (yard.side(), 9)}, body={"type": "static", "sensor": True})
    first = ball(engine, (0, 0), radius=yard.side())
    second = ball(engine, (9, 0), (900, 0))
    engine.spawn(joint={"a": first, "b": second})
    physics.let_pass([first, second], 1000)
    physics.lubricate([first], 0.1, 1000)
    physics.move_rect(pygame.Rect(-90, 0, yard.side(), 9), (yard.side() * 3, 0))
    yard.sweep()


@a_round
def listeners(yard):
    engine, word = yard.engine, yard.word()
    entity = engine.spawn(name=word, tags=[word], transform={})
    handles = [
        engine.on(sk.TickEndEvent, lambda _: None),
        engine.on(sk.DespawnEvent, lambda _: None, tag=word),
        engine.observe(f"{word}/transform.position", lambda _: None),
        engine.add_system(lambda *_: None, name=word),
        engine.renderer.add_painter(lambda *_: None, yard.number),
        engine.fill_group(pygame.sprite.Group()),
    ]
    engine.time_systems()
    engine.emit(Note(word))
    yard.frame()
    for handle in handles:
        handle.disconnect()
    engine.despawn(entity)


@a_round
def observers_of_an_entity(yard):
    engine, word = yard.engine, yard.word()
    entity = engine.spawn(name=word, transform={})
    engine.observe(f"{word}/transform.position", lambda _: None, owner=entity)
    yard.sweep()


@a_round
def entities_of_esper(yard):
    with yard.engine.esper_world():
        esper.get_component(Note)
    with yard.engine.batch():
        yard.engine.add_component(yard.engine.spawn(), Note())
    assert list(yard.engine.query(Note))
    yard.sweep()


@a_round
def bursts(yard):
    yard.engine.burst(yard.picture(), (60, 60), chunks=2, rubble=_BRIEF | {"tags": yard.word()})
    yard.frame(2)


@a_round
def shards(yard):
    yard.engine.particles.enabled = False
    yard.engine.renderer.memory_limit = 50_000
    yard.engine.burst(yard.kept(yard.picture), (60 + 999 * yard.number, 60), rubble=_BRIEF)
    yard.engine.destruction.shatter(yard.crate(rubble=_BRIEF | {"shards": 1e9}))
    yard.frame(3)
    yard.sweep()


@a_round
def rubble_that_goes_before_its_time(yard):
    yard.engine.particles.enabled = False  # whose stamps for one colour take long to fill up
    image = yard.kept(yard.picture)
    yard.engine.burst(image, (60, 60), chunks=3, rubble={"lifetime": 1e5, "drag": 1, "shards": 0})
    yard.sweep()


@a_round
def images(yard):
    sprite = {"image": yard.picture(), "scale": yard.side() / 30}
    entity = yard.engine.spawn(transform={"position": (60, 60)}, sprite=sprite, body={})
    yard.frame()
    yard.engine.set(f"{entity}/sprite.image", yard.picture())
    yard.sweep()


@a_round
def image_files(yard):
    path = yard.folder / f"{yard.word()}.png"
    pygame.image.save(yard.picture(), path)
    yard.engine.spawn(transform={"position": (60, 60)}, sprite={"image": path})
    yard.sweep()
    yard.engine.clear()


@a_round
def text(yard):
    words = {"words": yard.word(), "size": yard.side(), "anchor": "center"}
    yard.engine.spawn(text=words, bar={"size": (yard.side(), 5), "anchor": "center"})
    yard.sweep()


@a_round
def particles(yard):
    engine = yard.engine
    style = {"lifetime": 0.02, "draw": "discs", "sizes": [yard.side() / 4]}
    style["colors"] = [(yard.number % 256, 0, 0)]
    engine.particles.throw(sk.ParticleSystem(**style), [(60, 60)], [(0, 0)])
    engine.spawn(transform={"position": (60, 60)}, emitter={"burst": 3}, particles=style)
    yard.frame()
    yard.sweep()


@a_round
def explosions_and_hits(yard):
    engine = yard.engine
    yard.crate(stress=True)
    engine.destruction.hit((60, 60), 1e9, tags=[yard.word()])
    engine.destruction.explode((60, 60), radius=yard.side(), by=ball(engine, (0, 0)))
    yard.frame()
    yard.sweep()


@a_round
def cuts(yard):
    calls = yard.engine.destruction
    crate = yard.crate(anchor="bottom", back_wall=0.5)
    calls.paint(yard.picture(), (50, 50))
    calls.carve((60, 50), yard.side() / 6)
    calls.carve_area(pygame.Rect(50, 66, 4, 4))
    calls.slice((0, 60), (120, 62))
    yard.frame()
    calls.shatter(crate, speed=50)
    yard.engine.mask(crate)
    yard.sweep()


@a_round
def fusing(yard):
    yard.engine.destruction.fuse(yard.crate(), yard.crate((60, 89)))
    yard.sweep()


@a_round
def ground_that_is_dug_and_mended(yard):
    engine, calls = yard.engine, yard.engine.destruction
    land = yard.kept(lambda: block(engine, (60, 80), (120, 60), chunks=6, anchor="bottom"))
    place = yard.side() * 2, 55
    calls.carve(place, 9)
    engine.step()
    calls.fill({"circle": 4, "at": (place[0], 63)}, land)
    calls.repair(land)
    yard.frame()


@a_round
def ground_that_crumbles(yard):
    yard.crate(material="dirt", anchor="bottom", islands="crumble")
    yard.engine.destruction.carve_area(pygame.Rect(0, 62, 120, 2))
    yard.engine.step(12)
    yard.sweep()


@a_round
def maps_of_tiles(yard):
    legend = {"#": {"destructible": {"chunks": 2}, "tags": [yard.word()]}, "=": {}}
    yard.engine.add_tiles(["##", "=="], round(yard.side()), legend)
    yard.engine.destruction.shatter_tiles(pygame.Rect(2, 2, 4, 4))
    yard.sweep()


@a_round
def things_and_tiles_that_are_undermined(yard):
    engine = yard.engine
    legend = {"B": {"destructible": {"chunks": 2}}}
    ground = engine.add_walls([pygame.Rect(0, 40, 40, 10)])
    engine.add_tiles(["BB", "BB"], 20, legend, collapse=True)
    hut = {"chunks": 2, "anchor": "bottom"}
    engine.spawn(transform={"position": (20, -10)}, shape={"box": (20, 20)}, destructible=hut)
    engine.despawn(ground)
    yard.sweep()


@a_round
def tiles_that_are_broken_and_set_again(yard):
    engine = yard.engine
    legend = {"#": {"destructible": {"chunks": 2, "rubble": _BRIEF}, "sprite": {"color": "red"}}}
    tiles = yard.kept(lambda: engine.add_tiles(["###"], 20, legend))
    engine.destruction.shatter_tiles(pygame.Rect(25, 5, 4, 4))
    yard.frame(3)
    engine.set_tile(tiles, 1, 0, "#")


@a_round
def walls(yard):
    yard.engine.add_walls([pygame.Rect(0, yard.number, 90, 9), pygame.Rect(0, 0, 9, 20)])
    yard.sweep()


@a_round
def followed_sprites(yard):
    sprite = pygame.sprite.Sprite(yard.kept(lambda: [pygame.sprite.Group()])[0])
    sprite.image = yard.picture()
    sprite.rect = sprite.image.get_rect(center=(60, 60))
    entity = yard.engine.follow(sprite, destructible={"chunks": 2, "rubble": _BRIEF})
    if yard.number % 2:
        yard.engine.destruction.shatter(entity)
    else:
        sprite.kill()
    yard.frame(4)


@a_round
def followed_rects(yard):
    yard.engine.follow(pygame.Rect(0, 0, 9, 9), solid=True)
    yard.sweep()


@a_round
def adopted_bodies(yard):
    engine, body, image = yard.engine, pymunk.Body(1, 100), yard.picture()
    shape = pymunk.Poly.create_box(body, (yard.side(), 20))
    engine.physics.space.add(body, shape)
    entity = engine.adopt(body, lambda: image, chunks=2)
    if yard.number % 2:
        engine.destruction.shatter(entity)
    yard.sweep()


@a_round
def stock_parts(yard):
    engine = yard.engine
    engine.define("prefabs", {"shot": {"shape": {"circle": 2}, "projectile": {}}})
    gun = {"type": "gun", "projectile": "shot", "fire": True}
    engine.spawn(transform={}, subsystems={"arms": {"gun": gun}}, lifetime=1e5)
    engine.spawn(transform={}, explosive={"fuse": 0, "radius": yard.side()})
    yard.frame()
    yard.sweep()


@a_round
def levels(yard):
    yard.engine.load_scene(yard.scene())
    yard.frame()
    if yard.number % 2:
        yard.engine.clear()


@a_round
def reloads(yard):
    path = yard.scene()
    yard.kept(lambda: [yard.engine.load_scene(path)])
    handle = yard.engine.hot_reload()
    yard.engine.reload_scene()
    yard.engine.update(1 / 60)
    yard.engine.draw(yard.screen)
    handle.disconnect()


@a_round
def snapshots_and_checkpoints(yard):
    engine = yard.engine
    empty = yard.kept(engine.snapshot)
    engine.destruction.shatter(yard.crate())
    engine.follow(rect := pygame.Rect(0, 0, 9, 9), tags=[yard.word()])
    engine.step()
    engine.state_hash()
    engine.save(yard.folder / "game.save", sync=True)
    engine.restore(yard.folder / "game.save")
    rect.x += 1
    yard.frame()
    engine.restore(empty)


@a_round
def keyframes_and_recordings(yard):
    engine = yard.engine
    with contextlib.closing(engine.keep_keyframes(1)) as timeline:
        with engine.record(yard.folder / "game.replay"):
            ball(engine, (0, 0))
            engine.step(2)
        timeline.rewind(1 / 60)
    yard.sweep()


@a_round
def the_inspector(yard):
    yard.engine.inspector(timeline=yard.kept(lambda: yard.engine.keep_keyframes(budget=20_000)))
    yard.engine.process_event(pygame.event.Event(pygame.KEYUP, key=yard.number, scancode=0))
    ball(yard.engine, (60, 60), name=yard.word())
    yard.sweep()


@a_round
def mirrors(yard):
    party = yard.kept(lambda: Party(yard.engine))
    mirror = party.authority.peers[0] if party.authority.peers else party.join()
    yard.engine.burst(yard.picture(), (60, 60), chunks=2, rubble=_BRIEF | {"tags": yard.word()})
    party.step()
    mirror.update(1 / 60)
    mirror.draw(yard.screen)
    party.step(2)


@a_round
def engines(yard):
    with sk.Engine.from_file(yard.scene()) as engine:
        engine.save(yard.folder / "game.save")
    engine = sk.Engine.from_checkpoint(yard.folder / "game.save")
    engine.draw(yard.screen)
    engine.close()
