import pytest

from tests.opentitan.referee import Referee


@pytest.fixture
def referee(opentitan_dir, tmp_path):
    return Referee(opentitan_dir, tmp_path)
