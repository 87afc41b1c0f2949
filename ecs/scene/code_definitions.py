"""What a game gives in Python and not in a scene file. It outlasts every level."""

from pathlib import Path

from ...psr import Plain


class CodeDefinitions:
    def __init__(self) -> None:
        self.sections: dict[str, dict[str, Plain]] = {"prefabs": {}, "subsystems": {}}
        self.folders: dict[tuple[str, str], Path] = {}
        """For each entry that may name files, where their paths start."""
        self.settings: Plain = {}
