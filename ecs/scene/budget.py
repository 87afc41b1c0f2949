"""Counts what prefabs and `repeat` expand to, so that too much is refused before it is built."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ...psr.errors import LimitError

MAX_ENTITIES = 200_000
"""The most entities in one scene or one spawn."""
MAX_NESTING = 64
"""How deep prefabs may build on prefabs, and children nest."""
MAX_COPIED = 20_000_000
"""The most values that prefabs and `repeat` may copy in one scene."""


class _TreeSize(NamedTuple):
    """The number of entities in a tree, and of its levels."""

    entities: int
    depth: int


_CHILDLESS = _TreeSize(entities=1, depth=1)


class Budget:
    """Keeps the count for one scene or one spawn.

    Expansions share their mappings and lists, so each of those is measured once and remembered by
    its id. The object is kept beside its size, so that no other can get the same id.
    """

    def __init__(self) -> None:
        self._copied = 0
        self._value_counts: dict[int, tuple[Any, int]] = {}
        self._tree_sizes: dict[int, tuple[Any, _TreeSize]] = {}

    def count_copies(self, node: Any, where: Any, times: int = 1) -> None:
        """Counts copies of a node. Raises `LimitError`, placed at `where`, past `MAX_COPIED`."""
        self._copied += self._count_values(node) * times
        if self._copied > MAX_COPIED:
            message = f"prefabs and `repeat` expand past the limit of {MAX_COPIED:,} values"
            raise LimitError.at(where, message)

    def _count_values(self, node: Any) -> int:
        if not isinstance(node, dict | list):
            return 1
        if id(node) not in self._value_counts:
            inner = node.values() if isinstance(node, dict) else node
            self._value_counts[id(node)] = node, 1 + sum(map(self._count_values, inner))
        return self._value_counts[id(node)][1]

    def check_tree(self, expanded: Mapping[str, Any], where: Any, others: int = 0) -> None:
        """Raises `LimitError` if an entity's descendants nest too deep, or are too many.

        `others` is the number of entities that the scene or the spawn has already.
        """
        size = self._tree_size(expanded) if "children" in expanded else _CHILDLESS
        if size.depth > MAX_NESTING:
            raise LimitError.at(where, f"prefabs and children nest past the limit of {MAX_NESTING}")
        if size.entities + others > MAX_ENTITIES:
            raise too_many_entities(where)

    def _tree_size(self, expanded: Mapping[str, Any]) -> _TreeSize:
        if id(expanded) not in self._tree_sizes:
            children = list(map(self._tree_size, expanded.get("children", {}).values()))
            entities = 1 + sum(child.entities for child in children)
            depth = 1 + max((child.depth for child in children), default=0)
            self._tree_sizes[id(expanded)] = expanded, _TreeSize(entities, depth)
        return self._tree_sizes[id(expanded)][1]


def too_many_entities(where: Any) -> LimitError:
    """Returns the error for passing `MAX_ENTITIES`, placed at the written value `where`."""
    return LimitError.at(where, f"there are more entities than the limit of {MAX_ENTITIES:,}")
