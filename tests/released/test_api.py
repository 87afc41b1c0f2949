"""A program written against a release keeps working."""

import copy
import json
import re
from pathlib import Path

import pytest

from tests.released.describe_api import describe_api

RELEASES = sorted(Path(__file__).parent.glob("*/api.json"))
CHANGELOG = Path(__file__).parents[2] / "CHANGELOG.md"
_POSITIONAL = ("positional_only", "positional_or_keyword")


def _only_adds(old, new):
    """A record that is a default may have gained fields at its end."""
    return new == old or (old[-1] in ")}" and new.startswith(old[:-1] + ", "))


def _narrowed_signature(old, new):
    old, new = ([each.split(" ", 2) for each in own or ()] for own in (old, new))
    by_name, kinds = {own[0]: own for own in new}, [own[1] for own in new]
    for at, (name, kind, *default) in enumerate(old):
        if kind.startswith("var_"):
            now = [name, kind] if kind in kinds else None
        else:
            now = new[at] if kind == "positional_only" and at < len(new) else by_name.get(name)
        if now is None:
            yield f"has lost '{name}'"
        elif kind in _POSITIONAL and (new.index(now) != at or now[1] not in (kind, _POSITIONAL[1])):
            yield f"takes '{name}' in another place"
        elif default and not _only_adds(default[0], "".join(now[2:])):
            yield f"has another default for '{name}'"
    for name, kind, *default in new[len(old) :] + [own for own in new if own[1] == "keyword_only"]:
        if not (default or kind.startswith("var_") or name in [own[0] for own in old]):
            yield f"now requires '{name}'"


def _narrowed_field(old, new):
    if new.get("kind") == "Nullable" and old.get("kind") != "Nullable":
        new = new | new["inner"]
    for key in old.keys() | new.keys():
        was, now = old.get(key), new.get(key)
        if key in ("min", "above", "max"):
            sign = -1 if key == "max" else 1
            is_narrower = now is not None and (was is None or sign * float(now) > sign * float(was))
        elif key == "options":
            is_narrower = not set(was or ()) <= set(now or ())
        elif key.startswith(("inner", "item")) and was and now:
            is_narrower = any(_narrowed_field(was, now))
        elif key == "default" and key in old:
            is_narrower = not _only_adds(str(was), str(now))
        else:
            is_narrower = key in old and was != now
        if is_narrower:
            yield f"has {key} {now}, and had {was}"


def breaks(released, present):
    found = []
    for table, rows in released.items():
        compare = _narrowed_signature if table == "names" else _narrowed_field
        for name, old in rows.items():
            owner = name.rpartition(".")[0]
            if table == "names" and owner in rows and owner not in present[table]:
                continue  # its class has gone, which is reported once
            if name not in present[table]:
                found.append(f"{name} has gone")
            elif old is not None:
                found += [f"{name} {how}" for how in compare(old, present[table][name])]
    for name, flag in present["flags"].items():
        is_old_command = f"{name.split()[0]} -h" in released["flags"]
        if flag["required"] and is_old_command and name not in released["flags"]:
            found.append(f"{name} is now required")
    for name, field in present["scene keys"].items():
        is_old_type = name.rpartition(".")[0] in released["scene keys"]
        is_required = field.get("default") == "required" and field["role"] != "output"
        if is_required and is_old_type and name not in released["scene keys"]:
            found.append(f"{name} is now required")
    return found


def without_an_upgrade_step(found, changelog):
    steps = re.findall(r"^### To upgrade\n(.*?)(?=^#|\Z)", changelog, re.M | re.S)
    code = " ".join(re.findall("`([^`]+)`", " ".join(steps)))
    named = set(re.findall(r"[\w-]+", code))
    subjects = (re.split(" (?:has|takes|now|is) ", text)[0] for text in found)
    last_names = (re.split(r"[. ]", subject)[-1] for subject in subjects)
    return [text for text, name in zip(found, last_names, strict=True) if name not in named]


@pytest.fixture(scope="module")
def present():
    return describe_api()


@pytest.mark.parametrize("path", RELEASES, ids=lambda path: path.parent.name)
def test_nothing_that_was_released_has_gone_or_narrowed_without_an_upgrade_step(present, path):
    found = breaks(json.loads(path.read_text()), present)
    assert without_an_upgrade_step(found, CHANGELOG.read_text("utf-8")) == []


def test_only_a_name_in_an_upgrade_step_excuses_a_break():
    changelog = "### You gain\n`Engine.burst`\n### To upgrade\nFor `Physics.run`, call `step`."
    found = ["shardkit.Physics.run has gone", "shardkit.Engine.burst has lost 'speed'"]
    assert without_an_upgrade_step(found, changelog) == found[1:]


def test_a_later_store_or_section_cannot_take_a_name_from_a_game(present):
    """Types, libraries and definitions give way by themselves. These two do not."""
    first = json.loads((Path(__file__).parent / "54cd9ad" / "api.json").read_text())["scene keys"]
    later = [key.split() for key in present["scene keys"].keys() - first.keys()]
    taken = [key for key in later if key[0] in ("store", "section", "entity")]
    taken = [key for key in taken if f"components {key[1]}" not in present["scene keys"]]
    assert [key for key in taken if not key[1].startswith("shardkit_")] == []


@pytest.mark.parametrize(
    ("table", "name", "change"),
    [
        ("names", "shardkit.Engine.physics", None),
        ("names", "shardkit.Cause.LOST", None),
        ("names", "shardkit.systems.fracture.Family.process", None),
        ("names", "shardkit.Destruction.carve", lambda own: own.pop(2)),
        ("names", "shardkit.Destruction.carve", lambda own: own.insert(1, own.pop(2))),
        ("names", "shardkit.Destruction.carve", lambda own: own.append("power keyword_only")),
        ("names", "shardkit.App.step", lambda own: own.__setitem__(1, "n positional_or_keyword 2")),
        ("flags", "run --ticks", None),
        ("flags", "run --save", lambda own: own.update(required=True)),
        ("scene keys", "components destructible.rubble.fade", None),
        ("scene keys", "components body.type", lambda own: own["options"].pop()),
        ("scene keys", "parts gun.spread", lambda own: own.update(max="90")),
        ("scene keys", "parts gun.reload", lambda own: own.update(default=2.0)),
        ("scene keys", "components body.mass", lambda own: own["inner"].update(min="1")),
        ("scene keys", "stock prefabs crate", None),
    ],
)
def test_the_check_notices_each_kind_of_break(present, table, name, change):
    broken = copy.deepcopy(present)
    broken[table].pop(name) if change is None else change(broken[table][name])
    assert {each.startswith(name) for each in breaks(present, broken)} == {True}
