"""What new pieces get beside their components."""

from ....ecs import App
from ...physics import Body, Physics
from ..model import Breakable
from .marking import pass_on_marks


def give_heritage(app: App, breakable: Breakable, parent: int, pieces: list[int]) -> None:
    """What a host has put on the parent's pymunk objects, its marks, and rubble's tags."""
    pass_on_marks(app, breakable, parent, pieces)
    app.service(Physics).core.pass_on_extras(parent, pieces)
    for piece in pieces if breakable.settings.rubble.tags else ():
        if app.component(piece, Body).type == "dynamic":
            app.set_tags(piece, breakable.settings.rubble.tags or ())
