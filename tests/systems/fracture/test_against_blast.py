"""`blast_splits.json` holds generated structures, and the results that NVIDIA Blast 1.1.10 and
5.0.6 both computed for them. In each step all the damage is queued and then processed once."""

import json
from pathlib import Path

import pytest
from structures import partition

from shardkit.systems.fracture import Asset, Family

CASES = json.loads(Path(__file__).with_name("blast_splits.json").read_text())["cases"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_every_step_gives_blasts_result(case):
    polygons = [[(x0, y0), (x1, y0), (x1, y1), (x0, y1)] for x0, y0, x1, y1 in case["rects"]]
    family = Family(Asset.from_polygons(polygons, bonds=case["bonds"]))
    for step in case["steps"]:
        for damage in step["damage"]:
            family.damage_bond(*damage)
        counts = [len(event.children) for event in family.process()]
        assert sorted(counts) == sorted(step["split_child_counts"])
        assert partition(family) == sorted(
            (tuple(sorted(a["chunks"])), a["world"]) for a in step["actors"]
        )
        assert [family.bond_health(*bond) for bond in case["bonds"]] == step["bond_health"]
