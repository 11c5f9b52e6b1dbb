"""The shipped specs, as they were released in format 1, still give their whole packages."""

import json

import pytest

from tests.codegen.support import import_package
from tests.support import CHECKOUT

from .support import RELEASED, generate_from_format_1


@pytest.mark.parametrize("library", RELEASED)
def test_the_package_has_every_released_call_and_today_has_them_too(tmp_path, library):
    package = generate_from_format_1(library, tmp_path)
    old, new = (
        json.loads((each / "interface.json").read_text())
        for each in (package, CHECKOUT / "generated" / library)
    )
    assert len(old) == RELEASED[library]["entries"]
    assert import_package(package).__all__
    for name, entry in old.items():
        assert entry.get("function") == new[name].get("function")
        assert entry.get("parameters", {}).keys() <= new[name].get("parameters", {}).keys()
