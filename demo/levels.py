"""Which levels there are, and what the player has kept of them."""

import contextlib
import json
import os
from importlib import resources
from pathlib import Path

import platformdirs

LEVELS = {
    "castle": "The Drawbridge",
    "bridge": "The Convoy",
    "tower": "The Glass Tower",
    "hill": "The Hill",
    "crane": "The Crane",
    "ravine": "The Ravine",
    "chimney": "The Chimney",
    "dam": "The Dam",
    "town": "The Timber Town",
    "planet": "The Planet",
}
"""The title of each level, by the name of its scene, in the order of play."""


def scene_of(name: str) -> Path:
    """Returns the path of one of the demo's scenes."""
    return Path(str(resources.files("shardkit.assets") / "scenes" / f"{name}.yaml"))


def data_folder() -> Path:
    """Returns the folder for scores, saves and GIFs. Raises `OSError` if it cannot be made."""
    if chosen := os.environ.get("SHARDKIT_DATA"):
        Path(chosen).mkdir(parents=True, exist_ok=True)
        return Path(chosen)
    return platformdirs.user_data_path("shardkit", appauthor=False, ensure_exists=True)


def copy_of(name: str) -> Path:
    """Returns the player's own copy of a level, and makes it if need be. Raises `OSError`."""
    folder = data_folder() / "levels"
    folder.mkdir(exist_ok=True)
    for original in scene_of("kit"), scene_of(name):
        if not (folder / original.name).exists():
            (folder / original.name).write_bytes(original.read_bytes())
    return folder / scene_of(name).name


def best_scores() -> dict[str, int]:
    """Returns the best score of each level that has been won, or none if they cannot be read."""
    with contextlib.suppress(OSError, ValueError, AttributeError):
        saved = json.loads((data_folder() / "scores.json").read_bytes())
        return {name: score for name, score in saved.items() if isinstance(score, int)}
    return {}


def note_score(level: str, score: int) -> None:
    """Keeps the score if it is the level's best. Raises `OSError` if it cannot be written."""
    scores = best_scores()
    if score > scores.get(level, -1):
        draft = data_folder() / "scores.tmp"
        draft.write_text(json.dumps(scores | {level: score}))
        draft.replace(draft.with_suffix(".json"))
