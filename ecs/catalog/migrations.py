"""The versions of a game's types, and how data gets from each to the next."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ...psr import Plain, ShardkitError

Replacer = Callable[[str, Plain], Mapping[str, Plain]]
"""It takes the name and the saved data of an obsolete thing, and returns new ones by name."""
CATEGORIES = ("component", "part", "repository")
"""A type of one of these categories can be replaced by others."""


@dataclass(frozen=True)
class Step:
    """Brings a type's saved data up by one version."""

    rename: Mapping[str, str | None]
    """This gives the new name of each renamed field, or None for one that was dropped."""
    hook: Callable[[Plain], Plain] | None


@dataclass(frozen=True)
class Replacement:
    """Turns the saved data of a type that has gone into that of other types."""

    hook: Replacer
    redirect: Mapping[str, str | None]
    """This says where links to each of the old fields are to lead, if anywhere."""


class Migrations:
    """Holds every registered migration step and replacement."""

    def __init__(self) -> None:
        self.replacements: dict[tuple[str, str], Replacement] = {}
        """These are keyed by the old type's category and name."""
        self._steps: dict[int, dict[int, Step]] = {}
        """These are keyed by the `id` of a class or a store, and then by version.

        The catalog keeps those objects alive, so no `id` is reused.
        """

    def add(self, owner: object, version: int, step: Step) -> None:
        """Adds the step that brings the data of a class or a store up to `version`.

        Raises `ShardkitError` if the version is below 2, or has a step already.
        """
        if type(version) is not int or version < 2:
            raise ShardkitError(f"a type starts at version 1, so migrate to 2 or more: {version!r}")
        steps = self._steps.setdefault(id(owner), {})
        if steps.setdefault(version, step) is not step:
            raise ShardkitError(f"there is already a migration of that to version {version}")

    def version(self, owner: object) -> int:
        """Returns the present version of a class or a store, which starts at 1."""
        return max(self._steps.get(id(owner), ()), default=1)

    def since(self, owner: object, version: int) -> list[Step]:
        """Returns the steps from a saved version to the present one, in order."""
        steps = self._steps.get(id(owner), {})
        return [steps[number] for number in sorted(steps) if number > version]
