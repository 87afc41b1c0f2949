"""The manual's pictures can be made again from the product."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pygame
import pytest

ROOT = Path(__file__).parent.parent


@pytest.mark.slow
def test_the_script_makes_the_manuals_pictures_and_none_is_blank(tmp_path):
    command = [sys.executable, "-m", "docs.make_pictures", str(tmp_path)]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert run.returncode == 0, run.stderr

    made = sorted(path.name for path in tmp_path.iterdir())
    assert made == sorted(path.name for path in (ROOT / "docs" / "pictures").iterdir())
    for name in made:
        pixels = pygame.surfarray.array3d(pygame.image.load(tmp_path / name))
        above_captions = pixels[:, : pixels.shape[1] * 3 // 4] @ (65536, 256, 1)
        _, counts = np.unique(above_captions, return_counts=True)
        assert counts.max() < 0.97 * counts.sum(), f"{name} is nearly all of one colour"
