"""A git repository on this machine that stands for a library's upstream."""

import os
import subprocess

_IDENTITY = ("-c", "user.name=tests", "-c", "user.email=tests@example.invalid")


class Upstream:
    def __init__(self, folder):
        self.folder, self.url = folder, folder.as_uri()
        folder.mkdir()
        self.git("init", "--quiet")
        self.git("config", "uploadpack.allowFilter", "true")

    def git(self, *arguments):
        environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
        command = ["git", "-C", self.folder, *_IDENTITY, *arguments]
        return subprocess.check_output(command, env=environment, text=True).strip()

    def release(self, tag, files):
        """Commit exactly these files, and tag them."""
        self.git("rm", "-r", "--quiet", "--ignore-unmatch", ".")
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)
        self.git("add", ".")
        self.git("commit", "--quiet", "--allow-empty", "--message", tag)
        self.git("tag", "--annotate", "--message", tag, tag)

    def lose(self, tag, name):
        """Delete a file's content, so that whoever asks for it fails."""
        blob = self.git("rev-parse", f"{tag}:{name}")
        (self.folder / ".git/objects" / blob[:2] / blob[2:]).unlink()
