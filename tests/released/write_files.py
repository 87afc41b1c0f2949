"""Writes one of each kind of file with the installed shardkit: `python write_files.py FOLDER`.

`facts.json` gets what the public calls said of the world at the time.
"""

import json
import os
import sys
from pathlib import Path

os.environ |= {"SDL_VIDEODRIVER": "dummy", "PYGAME_HIDE_SUPPORT_PROMPT": "1"}

import pygame

import shardkit as sk
from shardkit.systems.fracture import box, build_asset

SCENE = """
include: stock
materials:
  marble: {prefab: stone, color: ivory}
entities:
  floor: {prefab: ground, transform: {position: [400, 630]}}
  tower:
    tags: target
    transform: {position: [600, 520]}
    shape: {box: [40, 160]}
    destructible: {material: marble, pattern: bricks, chunks: 24, anchor: bottom, stress: true}
  lamp: {transform: {position: [660, 470]}, shape: {circle: 10}, body: {mass: 2}}
  rod: {joint: {type: pin, a: tower, at: [615, 445], b: lamp}}
  hill:
    transform: {position: [200, 550]}
    shape: {box: [200, 100]}
    destructible: {material: dirt, chunks: 8, anchor: bottom, islands: stay, stress: true}
  hook:
    transform: {position: [330, 520]}
    shape: {circle: 6}
    body: {}
    joint: {type: slide, b: hill, b_at: [240, 505]}
  turret:
    prefab: turret
    transform: {position: [900, 584]}
    subsystems: {cannon: {gunner: {tag: target, hold: true}, gun: {ammo: 7}}}
"""


def flag():
    surface = pygame.Surface((24, 16))
    surface.fill((200, 30, 40))
    surface.fill((250, 240, 10), (12, 0, 12, 16))
    return surface


def facts(engine):
    """Only what a game can ask."""
    rows = {}
    for entity in engine.entities():
        row = rows[str(entity)] = {"name": engine.name(entity), "tags": sorted(engine.tags(entity))}
        if own := engine.try_component(entity, sk.Transform):
            row["pose"] = [*own.world_position, own.world_angle]
        if own := engine.try_component(entity, sk.Body):
            row["body"] = [str(own.type), own.mass, engine.physics.collider(entity).area]
            row["velocity"] = list(own.velocity)
        if own := engine.try_component(entity, sk.Joint):
            row["joint"] = [str(own.type), own.a, own.b, own.length]
        if own := engine.try_component(entity, sk.Piece):
            family = engine.destruction.family(entity)
            chunks = family.actor(own.actor).chunk_array
            intact = family.bond_healths[family.actor_indices[family.bonds.a] == own.actor]
            row["piece"] = [own.source, len(chunks), family.chunks.area[chunks].sum(), intact.sum()]
    return {"tick": engine.tick, "entities": rows, "ammo": engine.get("turret/cannon/weapon.ammo")}


def write(folder):
    scene, known = folder / "scene.yaml", {}
    scene.write_text(SCENE.lstrip())
    engine = sk.Engine.from_file(scene)
    known["scene"] = facts(engine)
    with engine.record(folder / "calm.replay"):
        engine.step(10)
        engine.set("lamp/body.velocity", (90, 0))
        engine.step(20)
    known["calm.replay"] = facts(engine)
    engine.spawn(
        name="flag",
        transform={"position": (400, 592)},
        sprite={"image": flag()},
        destructible={"chunks": 3},
    )
    authority, messages = sk.Authority(engine), []
    authority.connect("guest")
    with engine.record(folder / "collapse.replay", check_every=2):
        for tick in range(24):
            if tick in (2, 5, 8):
                engine.destruction.carve((200 + tick * 9, 500), 16)
            if tick == 4:
                engine.destruction.explode((600, 580), 45, impulse=300)
            if tick == 9:
                engine.destruction.shatter(engine.entity("flag"))
            engine.step()
            messages += [message.hex() for _, message in authority.outgoing()]
    known["messages"] = facts(engine)
    engine.destruction.carve((140, 500), 20)  # it waits in the checkpoint
    engine.save(folder / "collapse.save", data={"score": 120}, thumbnail=flag())
    known["collapse.save"] = facts(engine) | {"particles": engine.particles.count}
    known["strain"] = engine.destruction.stress(engine.entity("hill")).strain.max()
    engine.despawn(engine.entity("hill"), pieces=True)
    engine.save(folder / "despawned.save")  # which the first release could not open itself
    known["despawned.save"] = facts(engine)
    (folder / "messages.hex").write_text("\n".join(messages) + "\n")
    region = {"box": [30, 40], "at": [25, 0], "material": "metal", "joint": "pivot"}
    asset = build_asset(box(80, 40), chunks=6, levels=[2], anchor="left", regions=[region])
    asset.save(folder / "gate.npz")
    known["gate.npz"] = {"areas": asset.chunks.area.tolist(), "bonds": asset.bonds.length.tolist()}
    (folder / "facts.json").write_text(json.dumps(known, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    write(Path(sys.argv[1]))
