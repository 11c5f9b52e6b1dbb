"""Reads tags and single files of a git repository, and leaves the rest of it there."""

import os
import re
import subprocess
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from ..problems import error

TIMEOUT = 600  # seconds, for one command


def run(where: str, what: str, *command: str | Path) -> bytes:
    """A program that asks upstream. Its failure is reported as that of `where`."""
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=os.environ | {"GIT_TERMINAL_PROMPT": "0"},
            timeout=TIMEOUT,
        )
    except subprocess.TimeoutExpired:
        raise error(where, f"{what} gave no answer in {TIMEOUT} s") from None
    if done.returncode:
        cause = " ".join(done.stderr.decode(errors="replace").split())
        raise error(where, f"{what} failed: {cause}")
    return done.stdout


class Repository:
    """A local one is read in place. Parts of a remote one are fetched into `scratch`."""

    def __init__(self, address: str, scratch: Path) -> None:
        self.address, self._scratch = address, scratch

    @cached_property
    def tags(self) -> list[str]:
        command = "git", "ls-remote", "--tags", "--refs", "--", self.address
        listing = run(self.address, "git ls-remote", *command)
        return re.findall(r"\trefs/tags/(.+)", os.fsdecode(listing))

    def tree(self, tag: str) -> "Tree":
        return Tree(self._with([tag], "files", "--depth=1", "--filter=blob:none"), tag)

    def commits(self, tags: Iterable[str]) -> "Commits":
        return Commits(self._with(tags, "commits", "--filter=tree:0"))

    def _with(self, tags: Iterable[str], purpose: str, *options: str) -> "_Git":
        if os.path.isdir(self.address):
            inner = os.path.join(self.address, ".git")
            return _Git(self.address, inner if os.path.exists(inner) else self.address)
        git = _Git(self.address, f"{self._scratch}-{purpose}")
        git("init", "--bare")
        git("config", "--", "remote.origin.url", self.address)
        references = [f"refs/tags/{each}:refs/tags/{each}" for each in tags]
        git("fetch", *options, "--no-tags", "origin", *references)
        return git


class _Git:
    def __init__(self, address: str, folder: str) -> None:
        self._address, self._folder = address, folder

    def __call__(self, command: str, *arguments: str) -> bytes:
        whole = "git", f"--git-dir={self._folder}", command, *arguments
        return run(self._address, f"git {command}", *whole)


class Commits:
    def __init__(self, git: _Git) -> None:
        self._git = git

    def time(self, tag: str) -> int:
        return int(self._git("log", "-1", "--format=%ct", f"refs/tags/{tag}", "--"))

    def is_within(self, tag: str, other: str) -> bool:
        """Whether the other tag has all of this one's commits."""
        return not self._git("rev-list", "-1", f"refs/tags/{other}..refs/tags/{tag}", "--")


class Tree:
    """The files of one tag."""

    def __init__(self, git: _Git, tag: str) -> None:
        self._git, self._revision = git, f"refs/tags/{tag}"
        listing = git("ls-tree", "-r", "-z", "--name-only", "--full-tree", self._revision)
        self.paths = [e for e in os.fsdecode(listing).split("\0") if ".." not in e.split("/")]

    def copy(self, path: str, folder: Path) -> None:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(self._git("cat-file", "blob", f"{self._revision}:{path}"))
