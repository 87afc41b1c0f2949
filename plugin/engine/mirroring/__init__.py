"""One engine simulates, and others show its world. We supply the bytes, and open no socket."""

from .authority import Authority as Authority
from .mirror import Mirror as Mirror
from .update_reader import UpdateReader as UpdateReader
