import pytest
from tiled_maps import Maps


@pytest.fixture
def maps(tmp_path):
    return Maps(tmp_path)
