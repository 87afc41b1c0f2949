"""Custom properties: those that name a component or a field override it, and the rest are kept."""

import difflib
from collections.abc import Iterable, Mapping
from typing import Any

from ....ecs.catalog import RESERVED_KEYS
from ....ecs.scene import merge, parse_yaml
from ....psr import SceneError
from ....psr.errors import within
from ....psr.registry import TypeRegistry
from ....psr.source import Items, Mark, Table, Text, marked_like


class ObjectId(Text):
    """A property that refers to another object."""


def text(value: str, mark: Mark, cls: type[Text] = Text) -> Text:
    made = cls(value)
    made.mark, made.quoted = mark, True
    return made


def table(mapping: Mapping[str, Any], mark: Mark) -> Table:
    made = Table(mapping)
    made.mark = mark
    return made


def flattened(properties: Iterable[tuple[Any, str, str, Any]], within: str = "") -> dict[str, Text]:
    """Each value as text that knows its place. A class's members get dotted names."""
    found: dict[str, Text] = {}
    for node, name, kind, value in properties:
        if kind == "class":
            found |= flattened(value, f"{within}{name}.")
            continue
        if kind == "color" and len(value) == 9:
            value = f"#{value[3:]}{value[1:3]}"  # Tiled puts the opacity first
        if value or kind not in ("color", "file"):
            cls = ObjectId if kind == "object" else Text
            found[text(within + name.strip(), node.mark)] = text(value, node.mark, cls)
    return found


def _remarked(node: Any, mark: Mark) -> Any:
    if isinstance(node, Table):
        return table({_remarked(k, mark): _remarked(v, mark) for k, v in node.items()}, mark)
    if isinstance(node, Items):
        node = Items(_remarked(item, mark) for item in node)
    node.mark = mark
    return node


def as_written(written: Text, names: Mapping[str, str]) -> Any:
    """A list or a mapping is typed as in a scene file."""
    if isinstance(written, ObjectId):
        return None if written == "0" else text(f"/{names.get(written, written)}", written.mark)
    if not written.lstrip().startswith(("[", "{")):
        plain = text(written, written.mark)
        plain.quoted = False
        return plain
    try:
        return _remarked(parse_yaml(written, "", []), written.mark)
    except SceneError as error:
        raise SceneError.at(written, error.problems[0].message) from None


def overrides(
    properties: Mapping[str, Text],
    inherited: Iterable[str],
    components: TypeRegistry,
    names: Mapping[str, str],
) -> dict[str, Any]:
    """What the properties say, as an entity in a scene file would. Raises `SceneError`.

    A name with no dot may be a field of one of the `inherited` components or of another
    property's. `names` has the entity's name for each object's id.
    """
    present = [*inherited, *(name.partition(".")[0] for name in properties)]
    entries = list(filter(None, map(components.get, dict.fromkeys(present))))
    written: Any = {}
    own: dict[str, str] = {}
    for name, value in properties.items():
        keys = [text(key, value.mark) for key in name.split(".")]
        if not components.get(keys[0]) and keys[0] not in RESERVED_KEYS:
            owners = [entry.name for entry in entries if name in entry.record.fields]
            if owners:
                keys.insert(0, text(owners[-1], value.mark))
            elif not (len(keys) > 1 and _is_misspelled(keys[0], components)):
                own[str(name)] = names.get(value, "") if isinstance(value, ObjectId) else str(value)
                continue
        with within(name):
            nested = as_written(value, names)
        for key in reversed(keys):
            nested = table({key: nested}, value.mark)
        written = merge(written, nested)
    return marked_like(written) | ({"map_properties": {"values": own}} if own else {})


def _is_misspelled(name: str, components: TypeRegistry) -> bool:
    return near_miss(name, [*(entry.name for entry in components), *RESERVED_KEYS])


def near_miss(name: str, known: Iterable[str]) -> bool:
    """Whether a name that may be the game's own is more likely a slip for one of ours."""
    folded = [each.casefold() for each in known]
    return bool(difflib.get_close_matches(name[:100].casefold(), folded, n=1, cutoff=0.8))
