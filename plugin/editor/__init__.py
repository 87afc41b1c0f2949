"""The level editor: `shardkit edit`.

The scene's text is the truth. Each edit goes through a `Writer` into that text, and the `Level`
then loads the text again, so what is shown is always what would be saved. `arranging`, `entities`
and `components` are the edits, `viewport` and `panel` turn the mouse into them, and `editor` has
the keys and the window.
"""

from .editor import edit as edit
