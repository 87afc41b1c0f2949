"""`python -m benchmarks [--scale N | --quick] [NAME...]`, from the project's root."""

import argparse
import multiprocessing
import os

from .measuring import HEADER, Size, print_suite

SUITES = (
    *(
        "digging",
        "breaking",
        "hosting",
        "ticks",
        "particles",
        "entities",
        "fracture",
        "stress",
        "loose_stress",
        "support",
        "elements",
    ),
    *("scenes", "checkpoints", "keyframes", "mirrors", "recordings", "editing", "memory", "demo"),
)

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("suites", nargs="*", metavar="NAME", help=", ".join(SUITES))
parser.add_argument("--scale", type=int, choices=(1, 10), help="by default both, in turn")
parser.add_argument("--quick", action="store_true", help="small sizes: only checks that they run")
arguments = parser.parse_args()
if unknown := set(arguments.suites) - set(SUITES):
    parser.error(f"no benchmark is named {min(unknown)}")
os.environ |= {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
for scale in [1] if arguments.quick else [arguments.scale] if arguments.scale else [1, 10]:
    print(f"\n{HEADER}", flush=True)
    for suite in arguments.suites or SUITES:
        # A process for each, or whichever side is built first gets the holes in a used heap.
        process = multiprocessing.Process(
            target=print_suite, args=(suite, Size(scale, arguments.quick))
        )
        process.start()
        process.join()
        if process.exitcode:
            raise SystemExit(f"the suite '{suite}' failed")
