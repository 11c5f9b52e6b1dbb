"""Both runtimes through one interface. The answers are fakes: there is no device here."""

import pytest

from rocbind.device import cuda, rocm
from rocbind.runtime.arrays.api import Api


@pytest.mark.parametrize("vendor", [cuda, rocm])
def test_both_specs_give_the_names_that_the_device_layer_uses(vendor, monkeypatch):
    api = vendor._platform.api
    assert {name for name in vars(Api) if not name.startswith("_")} <= set(dir(api))
    answers = {"MAJOR": 9, "MINOR": 0, "COUNT": 132, "WIDTH": 5120}
    monkeypatch.setattr(api, "device_get_attribute", lambda what, device: answers[what.name[-5:]])
    assert vendor._platform.describe_device(0) == "9.0, 132 multiprocessors, 5120-bit memory"
