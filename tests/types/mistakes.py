"""A type checker must report each line of `mistakes`, and no other. Nothing here is run."""

import pygame
import pymunk

import shardkit as sk


def mistakes(engine: sk.Engine, body: sk.Body, image: pygame.Surface, rect: pygame.Rect) -> None:
    engine.spawn(shape={"bxo": (10, 10)})
    engine.spawn(shape={"box": 10})
    engine.spawn(shape={"circle": (10, 10)})
    engine.spawn(shape=sk.Body())
    engine.spawn(body={"type": "statik"})
    engine.spawn(body={"mass": "heavy"})
    engine.spawn(body={"adopted": True})
    engine.spawn(body={"mask": {"exept": [1]}})
    engine.spawn(transform={"pos": (1, 2)})
    engine.spawn(transform={"angle": {"form": "mouse.aim"}})
    engine.spawn(transform={"angle": {"from": "mouse.aim", "ofset": 180}})
    engine.spawn(sprite={"colour": "red"})
    engine.spawn(destructible={"pattern": "brick"})
    engine.spawn(destructible={"chunks": 2.5})
    engine.spawn(destructible={"anchor": "botom"})
    engine.spawn(destructible={"rubble": {"lifetme": 2}})
    engine.spawn(destructible={"regions": [{"box": (4, 4), "joint": "hinge"}]})
    engine.spawn(explosive={"fuze": 2})
    engine.spawn(lifetime="long")
    engine.spawn(rules=[{"when": "hit", "despwan": "."}])
    engine.spawn(rules=[{"despawn": "."}])
    engine.spawn(rules=[{"when": "hit", "explode": {"radious": 40}}])
    engine.spawn(repeat={"count": 3, "setp": (10, 0)})
    engine.burst(image, (0, 0), chunk=8)
    engine.burst(image, (0, 0), pattern="radiall")
    engine.burst(image, (0, 0), rubble={"fad": 1})
    engine.burst(image, (0, 0), strength={"from": "mouse.aim"})
    engine.follow(rect, destructible={"materail": "wood"})
    engine.follow(rect, body={"sensor": "maybe"})
    engine.add_walls([rect], body={"fricton": 1})
    engine.adopt(pymunk.Body(), materal="wood")
    engine.adopt(pymunk.Body(), islands="fall")
    engine.adopt(pymunk.Body(), sprite={"layr": 1})
    engine.add_system(lambda app, dt: None, "phisics")
    sk.Body(velocty=(1, 2))
    sk.Body(velocity=3)
    sk.Body(type="statik")
    sk.Destructible(pattern="brick")
    sk.Emitter(velocty=(1, 2))
    body.velocity = "fast"
    body.type = "statik"
    body.velocty = (1, 2)
    body.velocity.z  # noqa: B018
    sk.Emitter().velocity = (1, 2)  # Only a `Live` component converts what is assigned to it.
