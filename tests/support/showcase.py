"""A small random game with every visual feature, and the changes that a game makes to them."""

import contextlib
import random

import numpy as np
import pygame
from tiled_maps import Maps, blinking, cells, sheet

import shardkit as sk

SIZE = 320, 240
COLORS = "tomato", "gold", "skyblue", "orchid", (90, 200, 120, 150)
SCENE = """
include: level.tmx
settings: {{seed: {seed}, tick_rate: 30}}
materials:
  turf: {{prefab: dirt, top: {{color: forestgreen, width: 5}}, rim: {{color: tan, width: 3}}}}
  cloth: {{prefab: wood, texture: noise.png}}
entities:
  sky: {{background: midnightblue}}
  score: {{text: {{words: "Score {{}}", value: 0, anchor: topright, size: 18}}}}
  health: {{bar: {{value: 0.6, anchor: bottomleft, size: [60, 6]}}}}
  eye: {{transform: {{position: [160, 120]}}, camera: {{size: [320, 240], lag: 0}}}}
  hills:
    transform: {{position: [160, 90]}}
    shape: {{box: [400, 30]}}
    sprite: {{image: noise.png, tile: true, layer: -5}}
    parallax: [0.5, 0.8]
  land:
    transform: {{position: [160, 200]}}
    shape: {{box: [300, 80]}}
    destructible: {{material: turf, chunks: 24, anchor: bottom, islands: {islands}, back_wall: 0.5}}
"""
MAKERS, CHANGES = [], []


def maker(function):
    MAKERS.append(function)
    return function


def change(function):
    CHANGES.append(function)
    return function


def noise(chance, width, height):
    """Returns an image in which any shift of a pixel shows, with a transparent corner."""
    colors = np.random.default_rng(chance.getrandbits(32)).integers(40, 255, (width, height, 3))
    image = pygame.Surface((width, height), pygame.SRCALPHA)
    image.blit(pygame.surfarray.make_surface(colors), (0, 0))
    image.fill((0, 0, 0, 0), (0, 0, width // 3, height // 3))
    return image


class Showcase:
    """`engine` starts with one thing from each maker, and `act` makes a random change to it."""

    def __init__(self, folder, seed):
        chance = self.chance = random.Random(seed)
        maps = Maps(folder)
        maps.save(sheet(blinking(0, 1, 2, 3)), cells("1231|4.12"))
        pygame.image.save(noise(chance, 24, 16), folder / "noise.png")
        text = SCENE.format(seed=seed, islands=chance.choice(("drop", "stay", "crumble")))
        self.engine = sk.Engine.from_file(maps.write("scene.yaml", text))
        self.tiles = None
        for make in MAKERS:
            make(self, chance)

    def act(self):
        """Makes one change, unless the engine refuses it, and returns its name."""
        action = self.chance.choice(CHANGES)
        with contextlib.suppress(sk.SceneError):
            action(self, self.chance)
        return action.__name__

    def place(self):
        return self.chance.uniform(20, 300), self.chance.uniform(20, 140)

    def spawn(self, **components):
        pose = {"position": self.place(), "angle": self.chance.choice((0, 0, 30))}
        return self.engine.spawn(transform=pose, **components)

    def holder_of(self, cls):
        """Returns any entity with such a component, or 0, which every call refuses."""
        return self.chance.choice([entity for entity, _ in self.engine.query(cls)] or [0])

    def target(self):
        """Returns a destructible's piece, often the land, and a point on or near it."""
        chance, engine = self.chance, self.engine
        piece = engine.entity("land") if chance.random() < 0.4 else self.holder_of(sk.Piece)
        left, top, right, bottom = engine.bounds(piece)
        return piece, sk.Vec2(chance.uniform(left, right), chance.uniform(top, bottom))


@maker
def plain_shapes(game, chance):
    for shape in ({"circle": 9}, {"box": [22, 13]}):
        game.spawn(shape=shape, body={}, sprite={"color": chance.choice(COLORS)})
    game.spawn(shape={"capsule": [10, 24]}, body={"material": chance.choice(("metal", "cloth"))})


@maker
def images(game, chance):
    label = {"label": {"transform": {"position": (0, -14)}, "text": {"words": "Hi", "size": 14}}}
    game.spawn(sprite={"image": "noise.png"}, body={}, children=label, bar={"size": (20, 3)})
    game.spawn(sprite={"image": noise(chance, 15, 11), "scale": 1.5, "flip_x": True})


@maker
def animation(game, chance):
    clips = {"walk": [0, 1, 2], "fall": {"frames": [3, 4, 5], "loop": False}}
    game.spawn(sprite={"image": "noise.png"}, animation={"size": (8, 8), "clips": clips})


@maker
def breakables(game, chance):
    for _ in range(3):
        breakable(game, chance)


@maker
def tiles(game, chance):
    legend = {
        ".": {"sprite": {"color": "teal"}},
        "#": {"sprite": {"image": "noise.png"}, "body": {}},
        "b": {"sprite": {"image": noise(chance, 12, 12)}, "destructible": {"chunks": 4}},
    }
    game.tiles = game.engine.add_tiles(["b.#b b#.bb#b", "#bb.  b#  .b"], 12, legend, (150, 136))


@maker
def joint(game, chance):
    weight = game.spawn(shape={"circle": 5}, body={})
    kind = chance.choice(("pin", "slide", "spring"))
    game.engine.spawn(joint={"type": kind, "a": weight, "at": game.place()})


@maker
def sights(game, chance):
    game.engine.define("prefabs", {"pellet": {"shape": {"circle": 2}, "body": {}}})
    gun = {"gun": {"type": "gun", "projectile": "pellet", "speed": 150}}
    game.spawn(sights={"seconds": 0.5}, subsystems={"arms": gun})


@maker
def emitter(game, chance):
    draw = chance.choice(("points", "streaks", "discs", "puffs", "squares", "sprites"))
    look = {"draw": draw, "additive": chance.random() < 0.5, "alphas": (1, 0), "lifetime": 0.5}
    look |= {"image": "noise.png"} if draw == "sprites" else {}
    game.spawn(emitter={"rate": 40, "velocity_spread": (60, 60)}, particles=look)


@change
def breakable(game, chance):
    settings = {
        "material": chance.choice(("wood", "stone", "glass", "turf", "cloth")),
        "pattern": chance.choice(("voronoi", "voronoi", "bricks", "impact")),
        "chunks": 6,
        "anchor": chance.choice(((), (), "bottom")),
        "rubble": {"lifetime": chance.choice((None, None, 0.8)), "fade": 0.6},
    }
    looks = (
        {"shape": {"box": (chance.choice((30, 140)), 24)}},
        {"shape": {"circle": 14}, "sprite": {"color": chance.choice(COLORS)}},
        {"sprite": {"image": noise(chance, 31, 26), "pixel_art": chance.random() < 0.5}},
    )
    game.spawn(destructible=settings, **chance.choice(looks))


@change
def burst(game, chance):
    game.engine.burst(noise(chance, 16, 16), game.place(), chunks=4, rubble={"lifetime": 0.6})


@change
def blast(game, chance):
    explosive = {"fuse": 0.01, "radius": 30, "scorch": 30, "carve": chance.choice((0, 12))}
    game.engine.spawn(transform={"position": game.target()[1]}, explosive=explosive)


@change
def crack(game, chance):
    game.engine.destruction.explode(game.target()[1], 40, chance.choice((0.3, 0.7)), 0)


@change
def shatter(game, chance):
    piece = game.holder_of(sk.Piece)
    if game.engine.name(piece) != "land":
        game.engine.destruction.shatter(piece, chance.choice((0, 80)))


@change
def cut(game, chance):
    point, way = game.target()[1], sk.Vec2(200, 0).rotated(chance.choice((0, 60, 90)))
    game.engine.destruction.slice(point - way, point + way)


@change
def dig(game, chance):
    game.engine.destruction.carve(game.target()[1], chance.uniform(4, 20))


@change
def fill(game, chance):
    piece, point = game.target()
    material = chance.choice((None, "metal", "turf"))
    game.engine.destruction.fill({"circle": chance.uniform(8, 24), "at": point}, piece, material)


@change
def repair(game, chance):
    piece, point = game.target()
    game.engine.destruction.repair(piece, chance.choice((None, {"circle": 25, "at": point})))


@change
def paint(game, chance):
    decal = noise(chance, 50, 40)
    decal.fill((255, 255, 255, chance.choice((255, 140))), special_flags=pygame.BLEND_RGBA_MULT)
    game.engine.destruction.paint(decal, game.target()[1] - (25, 20))


@change
def fuse(game, chance):
    engine, piece = game.engine, game.holder_of(sk.Piece)
    near = [other for other in engine.physics.overlapping(piece) if engine.has(other, sk.Piece)]
    engine.destruction.fuse(piece, chance.choice(near or [0]))


@change
def move(game, chance):
    entity = game.holder_of(sk.Transform)
    name, value = chance.choice((("position", game.place()), ("angle", chance.uniform(-20, 20))))
    if game.engine.name(entity) not in ("land", "eye"):
        game.engine.set(f"{entity}/transform.{name}", value)


@change
def restyle(game, chance):
    edits = {
        "color": chance.choice(COLORS),
        "tint": chance.choice(COLORS),
        "image": chance.choice(("noise.png", "paints.png", noise(chance, 24, 16))),
        "scale": chance.choice((1, 2, (1.5, 0.7))),
        "flip_y": chance.random() < 0.5,
        "color_key": "red",
        "layer": chance.randint(-2, 2),
        "visible": chance.random() < 0.7,
    }
    name = chance.choice(list(edits))
    game.engine.set(f"{game.holder_of(sk.Sprite)}/sprite.{name}", edits[name])


@change
def swap_sprite(game, chance):
    engine, entity = game.engine, game.holder_of(sk.Body)
    if engine.has(entity, sk.Sprite):
        engine.remove_component(entity, sk.Sprite)
    else:
        engine.add_component(entity, sk.Sprite(color=sk.Color(200, 90, 30)))


@change
def edit_matter(game, chance):
    cls, path, values = chance.choice(
        (
            (sk.Body, "body.type", ("static", "dynamic", "kinematic")),
            (sk.Body, "body.material", ("ice", "cloth")),
            (sk.Body, "body.sensor", (True, False)),
            (sk.Shape, "shape.box", ((18, 25),)),
            (sk.Destructible, "destructible.back_wall", (None, 0.3)),
            (sk.Destructible, "destructible.rubble", ({"lifetime": 1, "fade": 2}, {"fade": 0})),
        )
    )
    game.engine.set(f"{game.holder_of(cls)}/{path}", chance.choice(values))


@change
def edit_scenery(game, chance):
    path, value = chance.choice(
        (
            ("score/text.value", chance.randrange(100)),
            ("health/bar.value", chance.random()),
            ("sky/background.color", chance.choice(COLORS)),
            ("hills/parallax.factor", (chance.random(), 1)),
            ("eye/transform.position", (chance.randint(130, 190), chance.randint(100, 140))),
            ("eye/camera.zoom", chance.choice((1, 0.6, 2))),
            (f"{game.holder_of(sk.Animation)}/animation.clip", chance.choice(("walk", "fall"))),
            (f"{game.holder_of(sk.ParticleSystem)}/particles.colors", [chance.choice(COLORS)]),
        )
    )
    game.engine.set(path, value)


@change
def edit_tiles(game, chance):
    column, row = chance.randrange(12), chance.randrange(2)
    if chance.random() < 0.5:
        game.engine.set_tile(game.tiles, column, row, chance.choice(".#b "))
    else:
        game.engine.destruction.shatter_tiles(pygame.Rect(150 + 12 * column, 140, 20, 12))


@change
def redefine(game, chance):
    material = {"color": chance.choice(COLORS), "look": chance.choice(("wood", "stone"))}
    game.engine.define("materials", {chance.choice(("wood", "metal", "cloth")): material})


@change
def throw(game, chance):
    style = sk.ParticleSystem(draw="discs", lifetime=0.4, size_spread=0.5)
    game.engine.particles.throw(style, [game.place(), game.place()], (20, -90))


@change
def reset(game, chance):
    game.engine.reset(chance.choice((game.tiles, game.holder_of(sk.Destructible))))


@change
def despawn(game, chance):
    entity = game.holder_of(sk.Body)
    if game.engine.name(entity) != "land":
        game.engine.despawn(entity)
