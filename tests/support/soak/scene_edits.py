"""Edits the scene's file as a designer would while the game runs, one edit on top of another."""

import copy

import yaml

from . import values
from .values import NAMES


def edited(game, chance, text):
    """Returns the scene's text with one edit, which may be a mistake."""
    scene = yaml.safe_load(text)
    table = scene[chance.choice(("entities", "entities", "entities", "prefabs"))]
    name = chance.choice(list(table))
    edit = chance.choice((_set_field,) * 4 + (_add, _remove, _edit_rules, _edit_parts, _edit_list))
    edit(game, chance, table, name)
    return yaml.safe_dump(scene, sort_keys=False, allow_unicode=True)


def _written(value):
    """Returns a value as a file can hold it."""
    if isinstance(value, dict):
        return {_written(key): _written(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_written(item) for item in value]
    if isinstance(value, str):
        return str(value)
    return value if isinstance(value, int | float | None) else "dot.png"


def _change_a_field(game, chance, written, record):
    settable = values.fields(game, chance, record, share=1)
    if not settable:
        return
    given = [name for name in written if name in settable]
    name = chance.choice(given if given and chance.random() < 0.6 else list(settable))
    if type(written.get(name)) in (int, float) and chance.random() < 0.7:
        written[name] = type(written[name])(written[name] * chance.choice((0.5, 1.5, 3)))
    else:
        written[name] = _written(settable[name])


def _set_field(game, chance, table, name):
    components = game.engine.registered()["components"]
    given = [key for key, fields in table[name].items() if isinstance(fields, dict)]
    if keys := [key for key in given if components.get(key)]:
        key = chance.choice(keys)
        _change_a_field(game, chance, table[name][key], components.get(key).record)


def _add(game, chance, table, name):
    entry = chance.choice(list(game.engine.registered()["components"]))
    table[name][entry.name] = _written(values.fields(game, chance, entry.record))


def _remove(game, chance, table, name):
    if table[name]:
        del table[name][chance.choice(list(table[name]))]


def _edit_rules(game, chance, table, name):
    name = chance.choice([name, *(key for key in table if table[key].get("rules"))])
    rules = table[name].get("rules")
    rules = list(rules) if isinstance(rules, list) else []
    chance.shuffle(rules)
    table[name]["rules"] = rules[chance.randrange(2) :] + _written(values.rules(chance))


def _edit_parts(game, chance, table, _):
    subsystems = [parts for keys in table.values() for parts in keys.get("subsystems", {}).values()]
    if not subsystems:
        return
    parts, types = chance.choice(subsystems), game.engine.registered()["parts"]
    if chance.random() < 0.5:
        part = chance.choice(list(parts.values()))
        _change_a_field(game, chance, part, types.get(part["type"]).record)
    else:
        parts[chance.choice(NAMES[:3])] = {"type": chance.choice(("timer", "latch", "counter"))}


def _edit_list(game, chance, table, name):
    """Copies, renames or deletes an entity or a prefab."""
    kind = chance.random()
    if kind < 0.6:
        table[chance.choice(NAMES[:3])] = copy.deepcopy(table[name])
    if kind > 0.3 and len(table) > 1:
        del table[name]
