"""Counts what prefabs and `repeat` would expand to, so that too much is refused unmade."""

from collections.abc import Mapping
from typing import Any

from ...psr.errors import LimitError

MAX_ENTITIES = 200_000
"""In one scene or one spawn."""
MAX_NESTING = 64
"""How deep prefabs may build on prefabs, and children nest."""
MAX_COPIED = 20_000_000
"""Values that prefabs and `repeat` may copy in one scene."""


class Budget:
    """Expansions share their parts, so each part is counted once, and remembered by its id."""

    def __init__(self) -> None:
        self._copied = 0
        self._values: dict[int, tuple[Any, int]] = {}
        self._trees: dict[int, tuple[Any, int, int]] = {}

    def copy(self, node: Any, where: Any, times: int = 1) -> None:
        self._copied += self._count_values(node) * times
        if self._copied > MAX_COPIED:
            message = f"prefabs and `repeat` expand past the limit of {MAX_COPIED:,} values"
            raise LimitError.at(where, message)

    def _count_values(self, node: Any) -> int:
        if not isinstance(node, dict | list):
            return 1
        if id(node) not in self._values:
            inner = node.values() if isinstance(node, dict) else node
            self._values[id(node)] = node, 1 + sum(map(self._count_values, inner))
        return self._values[id(node)][1]

    def entities(self, expanded: Mapping[str, Any], where: Any, beside: int = 0) -> None:
        """Refuses an entity whose descendants, with `beside` others, are too many or too deep."""
        count, depth = self._tree(expanded) if "children" in expanded else (1, 1)
        if depth > MAX_NESTING:
            raise LimitError.at(where, f"prefabs and children nest past the limit of {MAX_NESTING}")
        if count + beside > MAX_ENTITIES:
            raise too_many_entities(where)

    def _tree(self, expanded: Mapping[str, Any]) -> tuple[int, int]:
        if id(expanded) not in self._trees:
            below = list(map(self._tree, expanded.get("children", {}).values()))
            count, depth = sum(each[0] for each in below), max((b[1] for b in below), default=0)
            self._trees[id(expanded)] = expanded, count + 1, depth + 1
        return self._trees[id(expanded)][1:]


def too_many_entities(where: Any) -> LimitError:
    return LimitError.at(where, f"there are more entities than the limit of {MAX_ENTITIES:,}")
