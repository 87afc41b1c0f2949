"""Runs many seeds, and prints the shortest sequence that shows each new failure."""

import faulthandler
import os
import sys

os.environ |= {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}

from .sequences import failure_of, sequence, shrunk

faulthandler.enable()
first, last = map(int, sys.argv[1:3])
calls, seen = 0, set()
for seed in range(first, last + 1):
    print(f"seed {seed}, after {calls:,} calls", end="\r", file=sys.stderr, flush=True)
    hosting, steps = sequence(seed)
    calls += len(steps)
    if (failure := failure_of(hosting, steps)) and failure.place not in seen:
        seen.add(failure.place)
        steps, failure = shrunk(hosting, steps, failure)
        print(f"\nseed {seed}: play({hosting!r}, {steps})\n{failure.report}", flush=True)
print(f"\n{calls:,} calls, {len(seen)} kinds of failure")
sys.exit(bool(seen))
