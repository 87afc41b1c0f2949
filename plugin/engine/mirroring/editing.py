"""Gives a mirror's components, parts and repositories new values, in the objects that they are."""

import copy
import itertools
from typing import Any

from ...ecs import App
from ...ecs.app import core_of
from ...ecs.state import PRIVATE
from ...ecs.wiring import set_fields
from ...ecs.world import membership
from ...psr import Plain, Role, record_of
from ...systems.physics import Body, Collider, Physics


def edit_fields(owner: Any, old: Plain, new: Plain) -> dict[str, Any]:
    """Returns the values that it set."""
    if old is new:
        return {}
    fields = record_of(type(owner)).fields
    changed = [name for name, value in new.items() if value is not old.get(name, new)]
    values = {name: fields[name].kind.restore(new[name]) for name in changed if name != PRIVATE}
    set_fields(owner, values)
    if PRIVATE in changed:
        owner.load_private(copy.deepcopy(new[PRIVATE]))
    return values


def edit_component(app: App, entity: int, component: Any, old: Plain, new: Plain) -> None:
    if isinstance(component, Collider) and app.has(entity, Body):
        _reshape(app, entity, component, old["parts"], new["parts"])
        old = old | {"parts": new["parts"]}
    changed, record = edit_fields(component, old, new), record_of(type(component))
    edited = [name for name in changed if record.fields[name].declaration.role is Role.PARAMETER]
    if edited:
        values = {name: getattr(component, name) for name in record.sent_fields}
        for watch, name in itertools.product(core_of(app).catalog.watches, edited):
            if watch.edited and watch.cls is type(component):
                watch.edited(entity, component, name)
        set_fields(component, values)  # the authority's, whatever a hook has made of them


def _reshape(app: App, entity: int, collider: Collider, old: Plain, new: Plain) -> None:
    """Only the parts that differ: terrain has thousands."""
    kind = record_of(Collider).fields["parts"].kind
    before, after = set(map(id, old)), set(map(id, new))
    lost = kind.decode([part for part in old if id(part) not in after])
    gained = kind.decode([part for part in new if id(part) not in before])
    removed = [part for part in lost if part in collider.parts]
    if removed or gained.keys() - collider.parts.keys():
        app.service(Physics).core.reshape(entity, removed, gained)
    for part in gained:  # one that it had already goes to the end, as the authority's did
        collider.parts[part] = collider.parts.pop(part, None)


def edit_part(part: Any, old: Plain, new: Plain) -> None:
    edit_fields(part, old["fields"], new["fields"])
    for name, values in new["created"].items():
        edit_fields(getattr(part, name), old["created"][name], values)
    for name, port in new["ports"].items():
        setattr(part, name, membership(part).ports[name][1].kind.decode(port["value"]))
