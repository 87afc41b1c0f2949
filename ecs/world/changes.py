"""Which entities have changed, for those who send or record only the differences."""

from collections.abc import Iterable


class Changes:
    def __init__(self) -> None:
        self.readers: list[set[int]] = []
        """For each authority and recorder: the entities to look at again; 0 is the world."""

    def mark(self, entities: Iterable[int | None]) -> None:
        if self.readers:
            marked = [entity or 0 for entity in entities]
            for own in self.readers:
                own.update(marked)
