"""A git repository, or wheels, on this machine that stand for a library's upstream."""

import os
import subprocess
import zipfile

_IDENTITY = ("-c", "user.name=tests", "-c", "user.email=tests@example.invalid")


class Upstream:
    def __init__(self, folder):
        self.folder, self.url = folder, folder.as_uri()
        folder.mkdir()
        self.git("init", "--quiet")
        self.git("config", "uploadpack.allowFilter", "true")

    def git(self, *arguments, day=0):
        environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
        environment["GIT_COMMITTER_DATE"] = f"{1_800_000_000 + 86400 * day} +0000"
        command = ["git", "-C", self.folder, *_IDENTITY, *arguments]
        return subprocess.check_output(command, env=environment, text=True).strip()

    def release(self, tag, files, day=0):
        """Commit exactly these files, and tag them."""
        self.git("rm", "-r", "--quiet", "--ignore-unmatch", ".")
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)
        self.git("add", ".")
        self.git("commit", "--quiet", "--allow-empty", "--message", tag, day=day)
        self.git("tag", "--annotate", "--message", tag, tag)

    def lose(self, tag, name):
        """Delete a file's content, so that whoever asks for it fails."""
        blob = self.git("rev-parse", f"{tag}:{name}")
        (self.folder / ".git/objects" / blob[:2] / blob[2:]).unlink()


def write_wheel(folder, project, version, headers):
    name = f"{project.replace('-', '_')}-{version}"
    folder.mkdir(exist_ok=True)
    with zipfile.ZipFile(folder / f"{name}-py3-none-any.whl", "w") as wheel:
        metadata = f"Metadata-Version: 2.1\nName: {project}\nVersion: {version}\n"
        wheel.writestr(f"{name}.dist-info/METADATA", metadata)
        wheel.writestr(f"{name}.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
        for path, text in headers.items():
            wheel.writestr(f"vendor/include/{path}", text)
