"""Writes edits into a scene's own files, and changes only the text of what was edited.

An edit is made to a file's *data*: dicts and lists, with `Text` for each value as it was written.
`layout` finds where each value is, and `rewriting` turns changed data into changed text.
"""

from .changes import Changes as Changes, Keys as Keys
from .entries import Entries as Entries, Entry as Entry, FieldKeys as FieldKeys, Names as Names
from .field_data import field_data as field_data, without_none as without_none
from .files import SceneFiles as SceneFiles, Stored as Stored, Texts as Texts
from .merging import merge_texts as merge_texts
