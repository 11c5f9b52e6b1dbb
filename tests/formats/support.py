import json
import shutil
from pathlib import Path

from rocbind.codegen.generate import shipped_specs
from tests.codegen.support import succeed

FROZEN = Path(__file__).with_name("spec1")
# For each library: the releases that its spec was written for, and the size of its interface.
RELEASED = json.loads((FROZEN / "released.json").read_text())


def generate_from_format_1(library, folder):
    spec = shutil.copytree(FROZEN / library, folder / "spec")
    (spec / "models").mkdir()
    for release in RELEASED[library]["models"]:
        shutil.copy(shipped_specs()[library] / "models" / f"{release}.json", spec / "models")
    succeed("--spec", spec, "--out", folder / "out")
    return folder / "out" / library
