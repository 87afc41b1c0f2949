"""What a frame of the editor costs while something is dragged, in a large level."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import pygame

from shardkit.editor.editor import Editor

from .measuring import Result, Size, in_turn, require


def _level(count: int) -> str:
    """Returns rows of crates, each with its own line, on shelves."""
    lines = ["include: props", "entities:"]
    for number in range(count):
        row, column = divmod(number, 100)
        prefab, y = ("crate", row * 200) if column else ("ground", row * 200 + 52)
        place = f"{{position: [{column * 60}, {y}]}}"
        lines.append(f"  thing_{number}: {{prefab: {prefab}, transform: {place}}}")
    return "\n".join(lines)


def _frames(path: Path, rounds: int, drags_all: bool) -> list[list[float]]:
    screen = pygame.display.get_surface()
    resting, dragging = Editor(path), Editor(path)
    for editor in resting, dragging:
        editor.draw(screen)
        editor.viewport.camera.zoom = 1
        editor.viewport.camera.center = 600, 0
        editor.level.selection = list(editor.level.placed.values()) if drags_all else [("thing_9",)]
        for _ in range(40):  # The palette takes its pictures.
            editor.update(1 / 60)
            editor.draw(screen)
    x, y = map(round, dragging.viewport.camera.to_screen((540, 0)))
    dragging.handle(pygame.event.Event(pygame.MOUSEBUTTONDOWN, pos=(x, y), button=1))
    spots = ((x + 9 + 7 * (step % 30), y - 3 * (step % 9)) for step in range(2 * rounds))

    def frame(editor: Editor) -> Callable[[], None]:
        motion = pygame.event.Event(pygame.MOUSEMOTION, pos=next(spots), buttons=(0, 0, 0))
        return lambda: (editor.handle(motion), editor.update(1 / 60), editor.draw(screen))[0]

    times = in_turn(rounds, lambda: frame(dragging), lambda: frame(resting))
    require(dragging.viewport.drag is not None, "it was dragged")
    return times


def run(size: Size) -> Iterator[Result]:
    count = size.of(2000, 20)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "level.yaml")
        path.write_text(_level(count))
        for dragged in "one", "all":
            case = f"a frame of the editor, dragging {dragged} of {count:,} entities"
            yield Result(case, "at rest", *_frames(path, size.rounds(200), dragged == "all"), 2)
