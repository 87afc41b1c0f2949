"""Tells PyInstaller where our hook is."""

from pathlib import Path


def hook_folders() -> list[str]:
    """Returns the folders in which PyInstaller should look for hooks."""
    return [str(Path(__file__).parent)]
