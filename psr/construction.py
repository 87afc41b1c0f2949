"""Makes an instance of a dataclass from the values of its fields, the quickest way that is safe."""

import dataclasses
import inspect
from collections.abc import Callable
from dataclasses import MISSING
from typing import Any, TypeAlias

Constructor: TypeAlias = Callable[[dict[str, Any]], Any]
"""It takes values by field name, and returns an instance. It may change the dict."""


def default_of(field: "dataclasses.Field[Any]") -> Any:
    """Returns a field's default, newly made if it has a factory, or else `MISSING`."""
    return field.default if field.default_factory is MISSING else field.default_factory()


def is_view(cls: type) -> bool:
    """Returns whether the class is a view: a component that checks each assignment to it."""
    return bool(getattr(cls, "__shardkit_view__", False))


def constructor_of(cls: type) -> Constructor:
    """Returns a function that makes instances from values that have been checked already."""
    fields = dataclasses.fields(cls)
    not_in_init = [field.name for field in fields if not field.init]
    defaults = {field.name: field.default for field in fields}
    post_init = getattr(cls, "__post_init__", None)

    def through_init(values: dict[str, Any]) -> Any:
        set_later = [(name, values.pop(name)) for name in not_in_init if name in values]
        instance = cls(**values)
        for name, value in set_later:
            object.__setattr__(instance, name, value)
        return instance

    def without_init(values: dict[str, Any]) -> Any:
        instance: Any = object.__new__(cls)
        instance.__dict__.update(defaults | values)
        if post_init:
            post_init(instance)
        return instance

    # A view's `__init__` would check again all that has just been read.
    can_skip_init = (
        is_view(cls)
        and "__slots__" not in vars(cls)
        and _has_generated_init(cls)
        and all(default is not MISSING for default in defaults.values())
        and not not_in_init
    )
    return without_init if can_skip_init else through_init


def _has_generated_init(cls: Any) -> bool:
    return inspect.getfile(cls.__init__).startswith("<")  # such as "<string>"
