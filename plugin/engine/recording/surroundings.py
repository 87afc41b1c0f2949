"""What a host can change with no call that a recording would see."""

from ...ecs import App, Settings
from ...ecs.app import core_of
from ...psr import Plain, record_of
from ...systems.control import Input
from ...systems.particles import Particles


def observe_state(app: App) -> dict[str, Plain]:
    """The settings, and each random stream that the host may have drawn from."""
    random = core_of(app).random
    return {
        "settings": record_of(Settings).encode(app.settings),
        "random": {name: state for name, state in random.save().items() if name in random.lent},
    }


def observe(app: App) -> dict[str, Plain]:
    """As a tick's systems begin."""
    return observe_state(app) | {
        "input": app.service(Input).coming(),
        "particles": bool(app.service(Particles).enabled),
    }


def impose(app: App, seen: dict[str, Plain]) -> None:
    """Any of what `observe` gave."""
    if "input" in seen:
        app.service(Input).dictate(seen["input"])
    if "settings" in seen:
        vars(app.settings).update(vars(record_of(Settings).parse(seen["settings"])))
    if "particles" in seen:
        app.service(Particles).enabled = seen["particles"]
    if "random" in seen:
        core_of(app).random.prepare(seen["random"])()
