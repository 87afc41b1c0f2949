"""Writes a game in mid-play with the installed shardkit: `python write_game.py FOLDER`.

It has rules, movers, animation, tiles and reshaped ground. `game.json` gets every field's value at
the time of the save, and what the game's numbers came to two seconds later.
"""

import json
import os
import sys
from pathlib import Path

os.environ |= {"SDL_VIDEODRIVER": "dummy", "PYGAME_HIDE_SUPPORT_PROMPT": "1"}

import pygame

import shardkit as sk

SCENE = """
include: stock
repositories: {coins: {type: number}, open: {type: flag}, bell: {type: flag}}
materials:
  turf: {prefab: dirt, top: {color: forestgreen}, rim: {color: tan}}
entities:
  sky: {background: {color: midnightblue}}
  land:
    transform: {position: [300, 350]}
    shape: {box: [600, 100]}
    destructible: {material: turf, chunks: 20, anchor: bottom, islands: crumble, back_wall: 0.5}
  hero:
    tags: player
    transform: {position: [60, 279]}
    shape: {capsule: [20, 40]}
    body: {mass: 2}
    camera: {size: [640, 400]}
    subsystems: {legs: {walker: {type: walker}, health: {type: health}}}
  lift:
    transform: {position: [150, 220]}
    shape: {box: [60, 8]}
    body: {one_way: true}
    mover: {path: [[0, -60], [40, -60]], speed: 50, wait: 0.2}
  lamp:
    transform: {position: [250, 120]}
    sprite: {image: sheet.png}
    animation: {size: [8, 8], clips: {glow: {frames: [0, 1, 2], rate: 5}}, clip: glow}
    lifetime: 9
  vault:
    children:
      chest:
        rules:
          - {when: start, add: {coins.value: 1}}
          - {when: open.value, once: true, add: {coins.value: 10}}
          - {when: bell.value, add: {coins.value: 100}}
          - {when: start, after: 1.5, add: {coins.value: 1000}, despawn: door}
      door: {transform: {position: [500, 270]}, shape: {box: [10, 60]}, body: {type: static}}
  counter:
    text: {words: "Coins: {}", value: {from: coins.value}, anchor: topleft}
    bar: {value: {from: coins.value}, maximum: 2000, anchor: topright}
"""
PROBES = [(x, y) for x in range(205, 460, 20) for y in (185, 285, 310, 345)]


def striped(*colors):
    surface = pygame.Surface((8 * len(colors), 8))
    for place, color in enumerate(colors):
        surface.fill(color, (8 * place, 0, 8, 8))
    return surface


def every_field(engine):
    paths = ["coins", "open", "bell", *map(str, engine.entities())]
    found = {
        field.path: field.kind.encode(field.value)
        for path in paths
        for field in engine.inspect(path)
    }
    return json.loads(json.dumps(found, default=lambda array: array.tolist()))


def matter(engine):
    return [engine.destruction.material_at(point) for point in PROBES]


def painted_pixels(engine):
    screen = pygame.Surface((640, 400))
    engine.draw(screen, (0, 0))
    return int((pygame.surfarray.array3d(screen) == (255, 0, 255)).all(axis=2).sum())


def play_on(engine):
    """Raises the flags again, which only the rule that is not spent may answer."""
    for value in (False, True):
        engine.set("open.value", value)
        engine.set("bell.value", value)
        engine.step(60)
    return {
        "coins": engine.get("coins.value"),
        "vault": [engine.name(child) for child in engine.children(engine.entity("vault"))],
        "lift": [round(part) for part in engine.get("lift/transform.position")],
    }


def write(folder):
    pygame.image.save(striped("red", "green", "blue"), folder / "sheet.png")
    (folder / "game.yaml").write_text(SCENE.lstrip())
    engine = sk.Engine.from_file(folder / "game.yaml")
    destruction, land = engine.destruction, engine.entity("land")
    brick = {"sprite": {"image": striped("tomato")}, "destructible": {"chunks": 3}}
    tiles = engine.add_tiles(["BB#", "B B"], 20, {"B": brick, "#": {"body": {}}}, (380, 160))
    authority, messages = sk.Authority(engine), []
    authority.connect("guest")
    calls = {
        2: lambda: destruction.carve((300, 305), 30),
        4: lambda: destruction.fill(pygame.Rect(200, 270, 40, 35), land, "metal"),
        6: lambda: destruction.paint(striped("magenta", "magenta"), (400, 330)),
        8: lambda: destruction.shatter_tiles(pygame.Rect(385, 165, 4, 4)),
        10: lambda: engine.set_tile(tiles, 1, 1, "#"),
        12: lambda: engine.set("open.value", True),
        14: lambda: engine.set("bell.value", True),
        30: lambda: engine.burst(striped("gold", "white"), (100, 100), chunks=4),
    }
    with engine.record(folder / "game.replay", check_every=10):
        for tick in range(40):
            if tick in calls:
                calls[tick]()
            engine.step()
            messages += [message.hex() for _, message in authority.outgoing()]
    engine.save(folder / "game.save")
    (folder / "game.hex").write_text("\n".join(messages) + "\n")
    known = {"fields": every_field(engine), "matter": matter(engine)}
    known["painted"] = painted_pixels(engine)
    known["later"] = play_on(engine)
    (folder / "game.json").write_text(json.dumps(known, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    write(Path(sys.argv[1]))
