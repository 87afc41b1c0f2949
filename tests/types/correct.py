"""A type checker must find nothing wrong with this program, and it must run."""

from dataclasses import dataclass
from typing import assert_type

import numpy as np
import pygame
import pymunk

import shardkit as sk
from shardkit.keywords import ShapeFields


@dataclass
class Lamp:
    oil: float = 60.0


@dataclass
class Raindrop:
    litres: float = 1.0


engine = sk.Engine()
engine.register_component("lamp", Lamp)
engine.register_component("drop", Raindrop)
engine.add_system(lambda app, dt: None, "physics")
engine.add_system(lambda app, dt: None, sk.Phase.DAMAGE)

square: ShapeFields = {"box": (40, 40)}
engine.spawn(name="porch", lamp={"oil": 5}, tags="lit")
engine.spawn(lamp=Lamp(), shape=square, body={}, lifetime=2, text="Hello", drop=Raindrop())
engine.spawn(transform={"angle": {"from": "porch/lamp.oil", "scale": 2}})
engine.spawn(transform={"position": pygame.Vector2(1, 2)}, body={"mask": {"except": [1]}})
engine.spawn(shape={"polygon": np.array([[0, 0], [9, 0], [0, 9]])}, sprite={"color": (9, 9, 9)})
engine.spawn(name="row", shape=square, repeat={"count": 2, "step": [50, 0]})
engine.spawn(
    shape=square,
    destructible={
        "pattern": "bricks",
        "anchor": ["bottom", {"circle": 5}],
        "regions": [{"box": (10, 10), "material": "glass"}],
        "rubble": {"lifetime": 2},
    },
    rules=[{"when": "hit", "explode": 40}, {"when": "gone", "explode": {"radius": 9}}],
)

image = pygame.Surface((16, 16))
engine.burst(image, (0, 0), chunks=4, pattern="radial", rubble=sk.Rubble(fade=1))
engine.follow(pygame.Rect(0, 0, 9, 9), solid=True, name="hero", lamp={}, body={"friction": 0})
engine.add_walls([pygame.Rect(0, 90, 99, 9)], tags=["ground"], lamp={})
ball = pymunk.Body(1, 1)
engine.physics.space.add(ball, pymunk.Circle(ball, 8))
engine.adopt(ball, image, material="wood", sprite={"layer": 1})

crate = engine.spawn(
    transform=sk.Transform((1, 2)),
    shape=sk.Shape(box=(20, 20)),
    body=sk.Body(type="dynamic", velocity=(1, 2), mask=[1, 2]),
    sprite=sk.Sprite(color="red"),
    destructible=sk.Destructible(pattern="grid", anchor="bottom", rubble={"fade": 1}),
    explosive=sk.Explosive(on="blast"),
)
engine.spawn(text=sk.Text(words="Hi", color="gold"), bar=sk.Bar(size=(50, 5)))
engine.spawn(mover=sk.Mover(path=[(0, 0), (9, 0)]))
engine.spawn(particles=sk.ParticleSystem(colors=["red"]), emitter=sk.Emitter(velocity=(0, 9)))
engine.step()

body = engine.component(engine.spawn(shape=square, body={}), sk.Body)
body.velocity = (3, 4)
body.velocity += (1, 0)
assert assert_type(body.velocity, sk.Vec2).x == 4
body.type = "kinematic"
assert assert_type(body.type, sk.BodyType) is sk.BodyType.KINEMATIC
sprite = engine.component(crate, sk.Sprite)
sprite.tint = "#f80"
assert assert_type(sprite.tint, sk.Color | None) == sk.Color(255, 136, 0)
assert_type(engine.component(crate, sk.Destructible).rubble, sk.Rubble)
