"""Does what docs/tutorial.md says, in one shell, and expects the output that it shows."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

from tests.support import CHECKOUT

BLOCK = re.compile(r"^```(\w+) ?(\S*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def test_the_tutorial(tmp_path):
    script, shown = [], ""
    for language, file, text in BLOCK.findall((CHECKOUT / "docs/tutorial.md").read_text()):
        if language == "sh":
            script.append(text)
        elif language == "text":
            shown += text
        elif language == "yaml":  # takes the place of the draft's comment
            (tmp_path / "answer").write_text(text)
            script.append(f"sed -i -e '/# fir_filter_apply:/r answer' -e '/^ \\+#/d' {file}")
        else:
            script.append(f"printf %s {shlex.quote(text)} > {file}")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    result = subprocess.run(
        ["sh", "-ec", "\n".join(script)],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    assert result.stdout == shown
    assert "[1. 3. 6.]" in shown
    assert "fir_filter_set" in (tmp_path / "report.txt").read_text()
