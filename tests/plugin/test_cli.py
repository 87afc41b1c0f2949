import json
import os
import subprocess
import sys

import pygame
import pytest

from shardkit.cli import main


def shardkit(*arguments, cwd=None, **environment):
    base = {
        k: v
        for k, v in os.environ.items()
        if not k.startswith(("SDL_", "PYGAME_")) and "DISPLAY" not in k
    }
    command = [sys.executable, "-m", "shardkit", *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, text=True, cwd=cwd, env=base | environment, timeout=120
    )


@pytest.mark.slow
def test_a_run_is_the_same_in_every_process_and_prints_only_json(scenes):
    runs = [
        shardkit("run", scenes / "two_guns.yaml", "--ticks", 300, "--json", PYTHONHASHSEED=seed)
        for seed in ("1", "2")
    ]
    one, other = (json.loads(run.stdout) for run in runs)
    assert one == other
    assert one["tick"] == 300
    assert min(one["splits"], one["joint_events"]) > 0
    assert one["entities"] > one["bodies"] > 20


@pytest.mark.slow
def test_a_screenshot_needs_no_display_and_a_games_own_packages_do_not_interfere(scenes, tmp_path):
    for name in ("ecs", "systems", "assets", "psr", "demo"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").write_text("raise SystemExit('the wrong package')")
    run = shardkit(
        "run", scenes / "two_guns.yaml", "--ticks", 0, "--screenshot", "out.png", cwd=tmp_path
    )
    assert run.returncode == 0, run.stderr
    assert pygame.image.load(tmp_path / "out.png").get_at((863, 453)) == pygame.Color("gold")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_the_demo_says_when_there_is_no_display():
    run = shardkit("demo", XDG_RUNTIME_DIR="/nonexistent")
    assert run.returncode == 2
    assert "shardkit run" in run.stderr


@pytest.mark.parametrize("command", ["run", "check", "demo"])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "1:1: cannot read the file: no such file or directory"),
        ("entities: {a: [1, 2}", "1:20: broken YAML: did not find expected ',' or ']'"),
        (
            "entities:\n  a: {bodi: {}}",
            "2:7: a.bodi: unknown component 'bodi'; did you mean 'body'?",
        ),
        ("entities:\n  a: {body: {mass: -1}}", "2:20: a.body.mass: must be above 0, got -1"),
    ],
)
def test_bad_input_is_one_line_and_exit_2(command, text, message, write, tmp_path, capsys):
    path = tmp_path / "missing.yaml" if text is None else write(text)
    assert main([command, str(path)]) == 2
    assert capsys.readouterr() == ("", f"{path}:{message}\n")


def test_check_goes_on_after_a_bad_file(scenes, write, capsys):
    assert main(["check", str(write("entitys: {}")), str(scenes / "two_guns.yaml")]) == 2
    out, err = capsys.readouterr()
    assert out.endswith("two_guns.yaml: ok, 5 entities\n")
    assert "did you mean 'entities'?" in err


def test_a_screenshot_that_cannot_be_written_is_a_clear_error(scenes, tmp_path, capsys):
    target = tmp_path / "nowhere" / "out.png"
    assert (
        main(["run", str(scenes / "two_guns.yaml"), "--ticks", "0", "--screenshot", str(target)])
        == 2
    )
    assert (
        capsys.readouterr().err
        == f"{target}: cannot write the picture: no such file or directory\n"
    )
