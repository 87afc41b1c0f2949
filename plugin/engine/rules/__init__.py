"""Rules: when something happens to an entity, things are done. They are data, with no code."""

from .plugin import rules_plugin as rules_plugin
from .rule import Rules as Rules
