"""A better message for a keyword that belongs inside another."""

from collections.abc import Collection, Iterable

from ...psr import SceneError, record_of


def refuse_misplaced(given: Iterable[str], known: Collection[str], **homes: type) -> None:
    for key in (own for own in given if own not in known):
        for home, cls in homes.items():
            if key in record_of(cls).fields:
                raise SceneError(f"'{key}' is a field of `{home}`: write {home}={{'{key}': ...}}")
