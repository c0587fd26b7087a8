"""What can be told offline about the pins. `make wheels` asks for the wheels themselves."""

import tomllib
from collections import Counter
from itertools import product

import pytest
from packaging.requirements import Requirement

from tests.systems import PYTHONS, ROOT, SYSTEMS, pins


@pytest.mark.parametrize(("system", "python"), list(product(SYSTEMS, PYTHONS)))
def test_each_library_has_one_pin_that_the_project_allows(system, python):
    pinned = pins(system, python)
    assert set(Counter(one.name for one in pinned).values()) == {1}
    versions = {one.name: str(one.specifier).removeprefix("==") for one in pinned}
    for needed in map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]):
        assert versions[needed.name] in needed.specifier
