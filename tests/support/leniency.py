"""A mark for tests that mix fields freely, and so give some that have no effect."""

import pytest

allows_idle_fields = pytest.mark.filterwarnings("ignore:.*has no effect:RuntimeWarning")
