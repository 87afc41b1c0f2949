"""Runs many seeds, and prints the shortest sequence that shows each new failure."""

import faulthandler
import os
import sys

os.environ |= {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}

from .sequences import failure_apart, sequence, shrunk

faulthandler.enable(all_threads=False)
first, last = map(int, sys.argv[1:3])
shrinks = "--no-shrinking" not in sys.argv
calls, seen = 0, set()
for seed in range(first, last + 1):
    print(f"seed {seed}, after {calls:,} calls", end="\r", file=sys.stderr, flush=True)
    hosting, steps = sequence(seed)
    calls += len(steps)
    if (failure := failure_apart(hosting, steps)) and failure.place not in seen:
        seen.add(failure.place)
        if shrinks and failure.place != ("it hangs",):
            steps, failure = shrunk(hosting, steps, failure, failure_apart)
        print(f"\nseed {seed}: play({hosting!r}, {steps})\n{failure.report}", flush=True)
print(f"\n{calls:,} calls, {len(seen)} kinds of failure")
sys.exit(bool(seen))
