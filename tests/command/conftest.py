import pytest

from tests.codegen.support import Project

HEADER = "enum Mode { FAST, EXACT };\nint run(enum Mode mode, int steps);\nint stop(void);\n"
SPEC = """
    enums:
      Mode: {type: Mode}
    functions:
      run: {parameters: {steps: {min: 1}}}
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A project whose package has been generated once, and whose header has since grown."""
    project = Project(tmp_path / "my project")
    project.write("demo.h", HEADER)
    project.write_spec(SPEC)
    assert project.generate().status == 0
    project.write("demo.h", f"{HEADER}int pause(void);\n")
    monkeypatch.chdir(project.folder)
    return project
