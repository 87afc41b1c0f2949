"""Works out which bodies with `group: own` are parts of one copy, and gives each copy a group.

Such bodies belong together if one is under another, or a joint holds them. Where their parent has
no such body, it is either the copy itself or a holder of many copies. It is the copy if one of
its children is a lone part, with no other under it.
"""

from collections.abc import Iterator

from ...ecs import App
from .components import OWN_GROUP, Body, Joint

_FIRST_GROUP = 0x6000_0000
"""This is far from the small numbers that a host's own groups have."""


def assign_copy_groups(app: App, entities: list[int]) -> None:
    """Sets the `copy_group` of some new bodies with `group: own`."""
    leaders: dict[int, int] = {}

    def leader_of(entity: int) -> int:
        while entity in leaders:
            entity = leaders[entity]
        return entity

    for pair in _belonging_together(app, entities):
        first, second = sorted(map(leader_of, pair))
        if first != second:
            leaders[second] = first
    for entity in entities:
        leader = leader_of(entity)
        body = app.try_component(leader, Body)
        group = (body and body.copy_group) or _FIRST_GROUP + leader
        vars(app.component(entity, Body))["copy_group"] = group


def _belonging_together(app: App, entities: list[int]) -> Iterator[tuple[int, int]]:
    def is_part(entity: int | None) -> bool:
        body = app.try_component(entity, Body)
        return body is not None and body.group == OWN_GROUP

    tops_by_parent: dict[int | None, list[int]] = {}
    for entity in entities:
        above = next(filter(is_part, app.search(entity, where="up")[1:]), None)
        if above is None:
            tops_by_parent.setdefault(app.parent(entity), []).append(entity)
        else:
            yield above, entity
    new = set(entities)
    for parent, tops in tops_by_parent.items():
        if parent is None:
            continue
        if not all(any(map(is_part, app.search(top)[1:])) for top in tops):
            yield from ((parent, top) for top in tops)
        for holder in app.search(parent, Joint):
            joint = app.component(holder, Joint)
            if joint.a and joint.b and {joint.a, joint.b} <= new:
                yield joint.a, joint.b
