"""The versions of a game's types, and how data gets from each to the next."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ...psr import Plain, ShardkitError

Replacer = Callable[[str, Plain], Mapping[str, Plain]]
CATEGORIES = ("component", "part", "repository")


@dataclass(frozen=True)
class Step:
    rename: Mapping[str, str | None]
    hook: Callable[[Plain], Plain] | None


@dataclass(frozen=True)
class Replacement:
    hook: Replacer
    redirect: Mapping[str, str | None]


class Migrations:
    def __init__(self) -> None:
        self.replacements: dict[tuple[str, str], Replacement] = {}
        self._steps: dict[int, dict[int, Step]] = {}
        """By the `id` of a class or a store, which the catalog keeps alive, and by version."""

    def add(self, owner: object, version: int, step: Step) -> None:
        if type(version) is not int or version < 2:
            raise ShardkitError(f"a type starts at version 1, so migrate to 2 or more: {version!r}")
        if self._steps.setdefault(id(owner), {}).setdefault(version, step) is not step:
            raise ShardkitError(f"there is already a migration of that to version {version}")

    def version(self, owner: object) -> int:
        return max(self._steps.get(id(owner), ()), default=1)

    def since(self, owner: object, version: int) -> list[Step]:
        steps = self._steps.get(id(owner), {})
        return [steps[number] for number in sorted(steps) if number > version]
