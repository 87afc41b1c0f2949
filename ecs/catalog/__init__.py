"""This package says what names mean: registered types, definitions, and paths to fields."""

from .catalog import (
    CATEGORIES as CATEGORIES,
    CORE_SECTIONS as CORE_SECTIONS,
    RESERVED_KEYS as RESERVED_KEYS,
    Box as Box,
    Catalog as Catalog,
    Replacement as Replacement,
    Replacer as Replacer,
    Step as Step,
    Store as Store,
    Watch as Watch,
)
from .current import Current as Current, Definitions as Definitions
from .draft import Draft as Draft
from .paths import Address as Address, Resolver as Resolver, assign as assign, descend as descend
from .sources import (
    Sources as Sources,
    Stamp as Stamp,
    saved_since as saved_since,
    stamp_of as stamp_of,
)
from .unresolved import Unresolved as Unresolved, as_follow_on as as_follow_on
