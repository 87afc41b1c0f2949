"""Links as data: from the paths that a scene writes to addresses, and to and from saved rows."""

from collections.abc import Iterable, Mapping
from dataclasses import MISSING
from typing import Any

from ...psr import Field, Plain, Record, Role, SceneError
from ...psr.links import LINK_KEY, is_link
from ..catalog import Address, Resolver, as_follow_on, descend
from .conversions import link_fits, without_null
from .scaling import Scaling, scaling_of, with_scaling


class WrittenLink(list[str]):
    """The paths of a link as they were written, which also carry the link's scaling."""

    def __init__(self, link: Plain) -> None:
        super().__init__(link[LINK_KEY])
        self.scaling = Scaling.of(link)

    def __ne__(self, other: object) -> bool:
        return super().__ne__(other) or self.scaling != scaling_of(other)


def without_links(
    record: Record, data: Plain, owner: Address, links: dict[Address, list[str]]
) -> Plain:
    """Returns a description without its links, and puts those into `links` by their targets."""
    values = {}
    for name, value in data.items():
        if type(value) is dict:
            kind = without_null(record.fields[name].kind)
            target = owner._replace(fields=(*owner.fields, name))
            if is_link(value):
                links[target] = WrittenLink(value)
                continue
            if isinstance(kind, Record):
                value = without_links(kind, value, target, links)
        values[name] = value
    return values


def connect(resolver: Resolver, target: Address, paths: Iterable[str]) -> tuple[Address, ...]:
    """Returns the addresses of a link's sources, which are looked up from its target outward.

    Raises `SceneError` if the target cannot be linked, or a source is missing or does not fit.
    """
    wanted, _ = descend(resolver.owner(target), target.fields)
    if wanted.declaration.role is Role.OUTPUT:
        raise SceneError(f"'{resolver.label(target)}' is an output, and cannot follow anything")
    if wanted.declaration.role is Role.INPUT and wanted.default is MISSING:
        raise SceneError(f"'{resolver.label(target)}' has no default to rest at")
    scaling = scaling_of(paths)
    sources = []
    for path in paths:
        source = resolver.resolve(path, Address(target.entity, target.subsystem))
        _check_fit(path, _source_field(resolver, path, source), wanted, scaling)
        sources.append(source)
    return with_scaling(sources, scaling)


def _source_field(resolver: Resolver, path: str, source: Address) -> Field:
    try:
        if not source.fields:
            raise SceneError("it names no field; a path ends in owner.field")
        field, _ = descend(resolver.owner(source), source.fields)
    except SceneError as error:
        # A part with a mistake in it may not have added its ports.
        if resolver.unresolved.is_in_doubt((source.entity, source.subsystem), source.owner):
            raise SceneError(*map(as_follow_on, error.problems)) from None
        raise SceneError.at(path, f"in '{path}': {error}") from None
    return field


def _check_fit(path: str, given: Field, wanted: Field, scaling: Scaling | None) -> None:
    if scaling:
        try:
            scaling.converter(given.kind, wanted.kind)
        except SceneError as error:
            raise SceneError.at(path, f"'{path}' {error}") from None
    elif not link_fits(given.kind, wanted.kind):
        message = f"'{path}' gives {given.kind.describe()}, not {wanted.kind.describe()}"
        raise SceneError.at(path, message)


def sort_key(address: Address) -> tuple[Any, ...]:
    """Returns a key by which addresses sort the same in every run."""
    return address.entity or 0, address.subsystem or "", address.owner, address.fields


def encode_links(links: Mapping[Address, tuple[Address, ...]]) -> Plain:
    """Returns a row for each link: its target, its sources, and last any scaling."""
    rows = []
    for target in sorted(links, key=sort_key):
        sources = links[target]
        row: list[Plain] = [
            [entity, subsystem, owner, list(fields)]
            for entity, subsystem, owner, fields in (target, *sources)
        ]
        scaling = scaling_of(sources)
        if scaling:
            row.append(scaling._asdict())
        rows.append(row)
    return rows


def split_link(row: Plain) -> tuple[Plain, Plain]:
    """Returns a saved link's addresses, and a list that holds its scaling if it has one."""
    if row and isinstance(row[-1], dict):
        return row[:-1], row[-1:]
    return row, []


def decode_links(data: Plain) -> dict[Address, tuple[Address, ...]]:
    """Returns the sources of each target, from the rows that `encode_links` returned."""
    links = {}
    for addresses, scalings in map(split_link, data):
        target, *sources = (
            Address(entity, subsystem, owner, tuple(fields))
            for entity, subsystem, owner, fields in addresses
        )
        links[target] = with_scaling(sources, Scaling.of(scalings[0]) if scalings else None)
    return links
