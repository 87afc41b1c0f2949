"""A fight in full swing, and what fresh processes do with it: `python battle.py JOB FILE`."""

import json
import sys
from pathlib import Path

from props import hashes
from workshop import workshop

from shardkit import Engine

SCENE = Path(__file__).parent.parent / "scenes" / "everything.yaml"


def battle():
    """Guns are reloading, the wall is falling, the hill has a crater, and dust is in the air."""
    engine = Engine.from_file(SCENE, plugins=[workshop])
    engine.step(30)
    engine.destruction.explode((800, 620), 60, impulse=300)
    engine.destruction.carve((2700, 560), 30)
    engine.step(14)
    return engine


def main(job, path):
    engine = Engine.from_checkpoint(path, plugins=[workshop]) if job == "load" else battle()
    if job in ("save", "sync"):
        engine.save(path, sync=job == "sync")
    while job == "save for ever":
        engine.save(path, data=engine.tick)
        print(flush=True)
        engine.step()
    print(json.dumps(hashes(engine, 600)))


if __name__ == "__main__":
    main(*sys.argv[1:])
