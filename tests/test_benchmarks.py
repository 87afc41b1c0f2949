import subprocess
import sys

import pytest


@pytest.mark.slow
def test_the_benchmarks_run_and_both_sides_agree(repository):
    run = subprocess.run(
        [sys.executable, "-m", "benchmarks", "--quick"],
        cwd=repository,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr
    assert run.stdout.count("\n") > 5
