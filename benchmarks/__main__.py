"""`python -m benchmarks [--quick] [NAME...]`, from the project's root."""

import argparse
import importlib
import os

from .measuring import HEADER

SUITES = ("fracture", "particles", "terrain", "stress", "scenes", "checkpoints")

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("suites", nargs="*", metavar="NAME", help=", ".join(SUITES))
parser.add_argument("--quick", action="store_true", help="small sizes: only checks that they run")
arguments = parser.parse_args()
if unknown := set(arguments.suites) - set(SUITES):
    parser.error(f"no benchmark is named {min(unknown)}")
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

print(HEADER)
for suite in arguments.suites or SUITES:
    for result in importlib.import_module(f".{suite}", __package__).run(arguments.quick):
        print(result.row(), flush=True)
