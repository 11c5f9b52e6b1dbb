"""What the generator makes of the attribute keys, on an edited copy of the cuBLASLt spec."""

import shutil

import pytest

from rocbind.codegen.generate import generate, shipped_specs
from rocbind.codegen.problems import InputError, Problems
from rocbind.codegen.spec.load import load

FAMILY = "set: cublasLtMatrixLayoutSetAttribute\n"
MEMBER = "CUBLASLT_MATRIX_LAYOUT_PLANE_OFFSET:\n"


def generated(tmp_path, member="", family=""):
    """The layout module, with these keys added to one member and to its family."""
    folder = shutil.copytree(shipped_specs()["cublaslt"], tmp_path / "cublaslt")
    text = (folder / "layout.yaml").read_text()
    for line, keys, indent in ((MEMBER, member, 12), (FAMILY, family, 8)):
        assert text.count(line) == 1
        text = text.replace(line, line + "".join(f"{' ' * indent}{e}\n" for e in keys.split("; ")))
    (folder / "layout.yaml").write_text(text)
    with Problems().reported() as problems:
        return generate(load(folder, problems), [], problems).files["_layout.py"]


def test_an_unreadable_attribute_gets_its_initial_value(tmp_path):
    code = generated(tmp_path, "unreadable: true; initial: 7")
    assert "plane_offset = _rt.attributes.Unreadable(" in code
    assert "initial=7" in code


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"member": "initial: 7"}, "only an `unreadable` attribute"),
        ({"member": "unreadable: true; read_only: true"}, "both unreadable and read-only"),
        ({"member": "variants: [CUBLASLT_ORDER_ROW]"}, "owner's own type"),
        ({"member": "remember: {grouped: true}"}, "holds objects"),
        ({"family": "tags: {int32_t: CUBLASLT_ORDER_ROW}"}, "takes a type tag"),
        ({"family": "staged: true"}, "called 'sealed'"),
        ({"family": "variant: CUBLASLT_ORDER_ROW"}, "called 'variant'"),
    ],
)
def test_keys_that_do_not_fit_are_refused_with_their_line(tmp_path, keys, message):
    with pytest.raises(InputError, match=rf"layout\.yaml:\d+: .*{message}"):
        generated(tmp_path, **keys)
