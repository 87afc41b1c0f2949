"""Merges two people's changes to one text, line by line."""

import difflib
from typing import NamedTuple


class _Hunk(NamedTuple):
    """Some lines of the common text, by their first and the one past their last, give way."""

    start: int
    end: int
    lines: list[str]

    def clashes_with(self, other: "_Hunk") -> bool:
        """Returns whether the two change the same line, or one adds lines within the other."""
        return self.start < other.end and other.start < self.end


def merge_texts(common: str, ours: str, theirs: str) -> tuple[str, bool]:
    """Returns `common` with the changes of both texts, and whether any of those clashed.

    Where they clash, ours are taken. The result has their line ends.
    """
    if common in (ours, theirs) or ours == theirs:
        return (theirs if ours == common else ours), False
    lines = _lines_of(common)
    our_hunks = _hunks(lines, _lines_of(ours))
    their_hunks = [hunk for hunk in _hunks(lines, _lines_of(theirs)) if hunk not in our_hunks]
    kept = [hunk for hunk in their_hunks if not any(map(hunk.clashes_with, our_hunks))]
    for start, end, new_lines in sorted(our_hunks + kept, reverse=True):
        lines[start:end] = new_lines
    newline = "\r\n" if "\r\n" in theirs else "\n"
    return newline.join(lines), len(kept) < len(their_hunks)


def _lines_of(text: str) -> list[str]:
    return text.replace("\r\n", "\n").split("\n")


def _hunks(common: list[str], changed: list[str]) -> list[_Hunk]:
    """Returns the changes. Lines that were changed one for one are each a change of their own."""
    hunks = []
    matcher = difflib.SequenceMatcher(None, common, changed)
    for action, start, end, new_start, new_end in matcher.get_opcodes():
        lines = changed[new_start:new_end]
        if action == "replace" and len(lines) == end - start:
            hunks += [_Hunk(at, at + 1, [line]) for at, line in enumerate(lines, start)]
        elif action != "equal":
            hunks.append(_Hunk(start, end, lines))
    return hunks
