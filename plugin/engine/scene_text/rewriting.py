"""Turns changed data into changed text, and touches no character that need not change."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import yaml

from ...psr import Problem, SceneError
from ...psr.source import Place
from .layout import LINE_BREAK, Layout, Node
from .spelling import Speller, means_the_same

_REST_OF_LINE = re.compile(r"[ \t]*(,?)[ \t]*(#.*)?")
_ANCHOR = re.compile(r"&[^\s,\[\]{}]+")


class _Splice(NamedTuple):
    """The text between two indices is to give way to another text."""

    start: int
    end: int
    text: str


class _Member(NamedTuple):
    """An item of a list, or a key of a mapping with its value."""

    key: Node | None
    value: Node
    start: int


_New = tuple[str | None, Any]
"""A member to add: its key, or None in a list, and its data."""


def rewritten(layout: Layout, wanted: Mapping[str, Any], name: str) -> Layout:
    """Returns a text that says `wanted`, and differs from the given one as little as it can.

    `name` is the file's. Raises `SceneError` if the change would reach other values too.
    """
    rewriter = _Rewriter(layout)
    rewriter.change_document(wanted)
    if not rewriter.splices:
        return layout
    try:
        result = Layout(rewriter.result())
        if means_the_same(result.data, wanted):
            return result
    except (yaml.YAMLError, LookupError):
        pass
    rest = layout.text[min(rewriter.splices).start :].lstrip()
    line = len(LINE_BREAK.findall(layout.text, 0, len(layout.text) - len(rest))) + 1
    if _ANCHOR.search(layout.text):
        reason = "a YAML anchor shares this value with others; make it a prefab, or edit the text"
    else:
        reason = "this is written in a form that only a text editor can change"
    raise SceneError(Problem(reason, Place(name, line)))


class _Rewriter:
    """Compares a text's values with the wanted ones, and gathers the splices that are needed."""

    def __init__(self, layout: Layout) -> None:
        self.splices: list[_Splice] = []
        self._text = layout.text
        self._root = root = layout.root
        newline = re.search("\r\n|[\r\n]", layout.text)
        is_json = bool(root and root.style == "flow" and _has_only_quoted_keys(root))
        self._speller = Speller(newline[0] if newline else "\n", self._find_indent(), is_json)

    def _find_indent(self) -> str:
        """Returns what the file's first nested block adds to the margin."""
        for key, value in self._root.pairs() if self._root else ():
            if value.style == "block" and isinstance(value.data, dict):
                return self._margin(value.members[0].start)[len(self._margin(key.start)) :]
        return "  "

    def result(self) -> str:
        """Returns the text with all the splices made."""
        parts = []
        done = 0
        for start, end, text in sorted(self.splices, key=lambda splice: splice[:2]):
            parts += [self._text[done:start], text]
            done = max(done, end)
        return "".join(parts) + self._text[done:]

    # Lines.

    def _line_start(self, index: int) -> int:
        newline = self._text.rfind("\n", 0, index)
        return max(newline, self._text.rfind("\r", newline + 1, index)) + 1

    def _line_end(self, index: int) -> int:
        found = LINE_BREAK.search(self._text, index)
        return found.start() if found else len(self._text)

    def _margin(self, index: int) -> str:
        return " " * (index - self._line_start(index))

    def _has_its_lines(self, member: _Member) -> bool:
        """Returns whether a member shares its lines with nothing but a comma and a comment."""
        end = member.value.end
        before = self._text[self._line_start(member.start) : member.start]
        after = _REST_OF_LINE.fullmatch(self._text, end, self._line_end(end))
        return not before.strip() and after is not None

    def _splice(self, start: int, end: int, text: str = "") -> None:
        self.splices.append(_Splice(start, end, text))

    def _add_lines_after(self, index: int, lines: str) -> None:
        end = self._line_end(index)
        self._splice(end, end, lines)

    # Values.

    def change_document(self, wanted: Mapping[str, Any]) -> None:
        """Gathers the splices that make the whole text say `wanted`."""
        if self._root is not None:
            self._change(_Member(None, self._root, self._root.start), wanted, in_block=False)
        elif wanted:
            newline = self._speller.newline
            lines = "".join(self._speller.lines(key, data, "") for key, data in wanted.items())
            if self._line_start(len(self._text)) == len(self._text):
                lines = lines.removeprefix(newline)
            self._splice(len(self._text), len(self._text), lines + newline)

    def _change(self, member: _Member, wanted: Any, in_block: bool) -> None:
        node = member.value
        if means_the_same(node.data, wanted):
            return
        if node.members and isinstance(node.data, dict) and isinstance(wanted, Mapping):
            self._change_mapping(member, wanted)
        elif node.members and isinstance(node.data, list) and isinstance(wanted, list | tuple):
            self._change_list(member, wanted)
        elif node.style == "alias" and _only_adds_or_changes(node.data, wanted):
            pairs = [self._speller.pair(*pair) for pair in _differing(node.data, wanted).items()]
            alias = self._text[node.start : node.end]
            self._splice(node.start, node.end, f"{{<<: {alias}, {', '.join(pairs)}}}")
        else:
            self._replace(member, wanted, in_block)

    def _replace(self, member: _Member, wanted: Any, in_block: bool) -> None:
        """Writes a value afresh."""
        key, node, start = member
        spelled = self._speller.inline(wanted, node.style)
        is_blank = node.start == node.end
        margin = self._margin(start)
        if key is None:
            self._splice(node.start, node.end, " " * is_blank + spelled)
        elif in_block and self._speller.needs_lines(key.data, wanted, margin):
            self._splice(key.end, node.end, ":")
            self._add_lines_after(node.end, self._speller.lines_under(wanted, margin))
        elif is_blank or node.style == "block":
            self._splice(key.end, max(key.end, node.end), f": {spelled}")
        else:
            self._splice(node.start, node.end, spelled)

    def _change_mapping(self, parent: _Member, wanted: Mapping[str, Any]) -> None:
        node = parent.value
        members = [_Member(key, value, key.start) for key, value in node.pairs()]
        keys = node.members[::2]
        place_of = {key.data: place for place, key in enumerate(keys) if not key.is_merge_key}
        gone = {place for name, place in place_of.items() if name not in wanted}
        added: dict[int, list[_New]] = {}
        last = len(members) - 1 if len(place_of) < len(members) else -1  # New keys follow `<<`.
        for name, data in wanted.items():
            if name in place_of:
                last = place_of[name]
            elif name in node.data and means_the_same(node.data[name], data):
                continue  # `<<` brings it in.
            elif last + 1 in gone:  # It takes the place of a key that goes, as in a renaming.
                last += 1
                gone.remove(last)
                key = keys[last]
                self._splice(key.start, key.end, self._speller.key(name, key.style))
            else:
                added.setdefault(last, []).append((name, data))
                continue
            self._change(members[last], data, node.style == "block")
        self._add_and_remove(parent, members, added, gone, wanted)

    def _change_list(self, parent: _Member, wanted: Sequence[Any]) -> None:
        node = parent.value
        members = [_Member(None, item, self._start_of_item(node, item)) for item in node.members]
        # The items at the end that stay as they are must not be taken for changed ones.
        old_count = len(members)
        new_count = len(wanted)
        while min(old_count, new_count):
            if not means_the_same(node.data[old_count - 1], wanted[new_count - 1]):
                break
            old_count -= 1
            new_count -= 1
        for member, data in zip(members[:old_count], wanted[:new_count], strict=False):
            self._change(member, data, in_block=False)
        extra: list[_New] = [(None, data) for data in wanted[old_count:new_count]]
        added = {old_count - 1: extra} if extra else {}
        self._add_and_remove(parent, members, added, set(range(new_count, old_count)), wanted)

    def _start_of_item(self, node: Node, item: Node) -> int:
        is_dashed = node.style == "block"
        return self._text.rindex("-", node.start, item.start) if is_dashed else item.start

    # Members that come and go.

    def _add_and_remove(
        self,
        parent: _Member,
        members: list[_Member],
        added: dict[int, list[_New]],
        gone: set[int],
        wanted: Any,
    ) -> None:
        """`added` has the new members by the place of the one before them, or -1 at the start."""
        is_block = parent.value.style == "block"
        for place, new in added.items():
            if place < 0:
                self._add_before(members[0], new, is_block)
            else:
                self._add_after(members[place], new, is_block)
        if len(gone) == len(members) and not added:
            self._empty(parent, members, wanted)
            return
        last_kept = max(set(range(len(members))) - gone, default=-1)
        for place in gone:
            member = members[place]
            if self._has_its_lines(member) and (is_block or place < last_kept):
                self._remove_lines(member)
            elif is_block or place < last_kept:
                self._splice(member.start, members[place + 1].start)
            else:
                self._splice(members[place - 1].value.end, member.value.end)

    def _empty(self, parent: _Member, members: list[_Member], wanted: Any) -> None:
        """Removes all of a value's members. The comments between the lines of a block stay."""
        if parent.key is None or parent.value.style != "block":
            self._replace(parent, wanted, in_block=False)
            return
        after_colon = self._text.index(":", parent.key.end) + 1
        self._splice(after_colon, after_colon, f" {self._speller.inline(wanted)}")
        for member in members:
            self._remove_lines(member)

    def _remove_lines(self, member: _Member) -> None:
        """Removes a member's lines with the break before them, where new lines have theirs."""
        start = self._line_start(member.start)
        end = self._line_end(member.value.end)
        if start:
            start -= 2 if self._text.endswith("\r\n", 0, start) else 1
        else:
            end += len(self._speller.newline)
        self._splice(start, end)

    def _spell_lines(self, new: list[_New], margin: str) -> str:
        speller = self._speller
        return "".join(
            f"{speller.newline}{margin}- {speller.inline(data)}"
            if key is None
            else speller.lines(key, data, margin)
            for key, data in new
        )

    def _spell_inline(self, new: list[_New], separator: str) -> str:
        speller = self._speller
        return separator.join(
            speller.inline(data) if key is None else speller.pair(key, data) for key, data in new
        )

    def _add_before(self, first: _Member, new: list[_New], is_block: bool) -> None:
        margin = self._margin(first.start)
        if is_block:
            line_break = self._speller.newline + margin
            text = self._spell_lines(new, margin).removeprefix(line_break) + line_break
        else:
            text = self._spell_inline(new, ", ") + ", "
        self._splice(first.start, first.start, text)

    def _add_after(self, member: _Member, new: list[_New], is_block: bool) -> None:
        end = member.value.end
        margin = self._margin(member.start)
        if is_block:
            self._add_lines_after(end, self._spell_lines(new, margin))
        elif self._has_its_lines(member):
            rest = _REST_OF_LINE.match(self._text, end)
            comma = rest[1] if rest else ""
            if not comma:
                self._splice(end, end, ",")
            line_break = self._speller.newline + margin
            lines = line_break + self._spell_inline(new, "," + line_break)
            self._add_lines_after(end, lines + comma)
        else:
            self._splice(end, end, ", " + self._spell_inline(new, ", "))


def _has_only_quoted_keys(node: Node) -> bool:
    return bool(node.members) and all(key.style == '"' for key, _ in node.pairs())


def _only_adds_or_changes(written: Any, wanted: Any) -> bool:
    """Returns whether a wanted mapping has all the keys of a written one."""
    are_mappings = isinstance(written, dict) and isinstance(wanted, Mapping)
    return are_mappings and written.keys() <= wanted.keys()


def _differing(written: Mapping[str, Any], wanted: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: data
        for key, data in wanted.items()
        if key not in written or not means_the_same(written[key], data)
    }
