"""Takes a release's header from upstream's git, and leaves the rest of the source there."""

import os
import re
import subprocess
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ..model.releases import version_order
from ..problems import error, unknown
from ..spec.load import Spec
from . import INCLUDE_FOLDERS

LATEST = "latest"
TIMEOUT = 600  # seconds, for one git command


class Tag(NamedTuple):
    name: str
    repository: str
    release: str  # empty unless the tag is that of a final release


def take_header(spec: Spec, wanted: str, repository: str | None, folder: Path) -> Tag:
    """Make `folder` a checkout that holds only the header and what states its version."""
    repositories = spec.library.upstream.repositories if repository is None else [repository]
    if not repositories:
        raise spec.at.error("this spec names no upstream repository; give one with --upstream")
    tags = _tags_meant(wanted, repositories, spec.library.upstream.tag_prefix)
    # A project that has moved may be missing from the older tags of its new home.
    for index, tag in enumerate(tags):
        git = _open(tag, folder.with_name(f"repository-{index}"))
        revision = f"refs/tags/{tag.name}"
        listing = git("ls-tree", "-r", "-z", "--name-only", "--full-tree", revision)
        files = _files_needed(spec, os.fsdecode(listing).split("\0"))
        for file in files:
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_bytes(git("cat-file", "blob", f"{revision}:{file}"))
        if files:
            return tag
    where = ", ".join(each.repository for each in tags)
    raise error(where, f"the tag {tags[0].name} has no {spec.library.header.include}")


def _tags_meant(wanted: str, repositories: Sequence[str], prefix: str) -> list[Tag]:
    """The tag in each repository that has it. For `latest`, all of them must answer."""
    tags = []
    pattern = re.compile((re.escape(prefix) or r"\D*") + r"(\d+(?:\.\d+)+)", re.ASCII)
    for repository in repositories:
        listing = _Git(repository)("ls-remote", "--tags", "--refs", "--", repository)
        for name in re.findall(r"\trefs/tags/(.+)", os.fsdecode(listing)):
            final = pattern.fullmatch(name)
            tags.append(Tag(name, repository, final[1] if final else ""))
    where = ", ".join(repositories)
    if wanted == LATEST:
        wanted = max((each.release for each in tags), key=version_order, default="")
        if not wanted:
            raise error(where, f"no tag here is that of a release, such as {prefix}1.2.3")
    meant = [each for each in tags if wanted and wanted in (each.name, each.release)]
    if not meant:
        raise error(where, unknown("tag", wanted, (each.name for each in tags)))
    return meant


def _files_needed(spec: Spec, paths: Sequence[str]) -> list[str]:
    header, version = spec.library.header, spec.library.version
    paths = [each for each in paths if ".." not in each.split("/")]
    candidates = [PurePosixPath(e) for e in paths if f"/{e}".endswith(f"/{header.include}")]
    roots = [each.parents[len(PurePosixPath(header.include).parts) - 1] for each in candidates]
    fitting = (
        root
        for pattern in map(PurePosixPath, INCLUDE_FOLDERS)
        for root in roots
        if len(root.parts) == len(pattern.parts) and fnmatchcase(str(root), str(pattern))
    )
    root = next(fitting, None)
    if root is None:
        return []
    needed = {str(root / each) for each in (header.include, version.header) if each}
    needed |= {str(root.parent / version.build_file)} if version.build_file else set()
    inside = f"{root}/" if root.parts else ""
    return [
        path
        for path in paths
        if path in needed
        or (path.startswith(inside) and any(fnmatchcase(f"/{path}", f"*/{o}") for o in header.own))
    ]


class _Git:
    """Runs git, with failures reported as those of one repository."""

    def __init__(self, repository: str, *options: str) -> None:
        self._repository, self._options = repository, options

    def __call__(self, *arguments: str) -> bytes:
        try:
            done = subprocess.run(
                ["git", *self._options, *arguments],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                env=os.environ | {"GIT_TERMINAL_PROMPT": "0"},
                timeout=TIMEOUT,
            )
        except subprocess.TimeoutExpired:
            raise error(self._repository, f"git gave no answer in {TIMEOUT} s") from None
        if done.returncode:
            cause = " ".join(done.stderr.decode(errors="replace").split())
            raise error(self._repository, f"git {arguments[0]} failed: {cause}")
        return done.stdout


def _open(tag: Tag, scratch: Path) -> _Git:
    """Git, in a repository that has the tag. From a remote one, files come only on demand."""
    if os.path.isdir(tag.repository):
        inner = os.path.join(tag.repository, ".git")
        folder = inner if os.path.exists(inner) else tag.repository
        return _Git(tag.repository, f"--git-dir={folder}")
    git, reference = _Git(tag.repository, f"--git-dir={scratch}"), f"refs/tags/{tag.name}"
    git("init", "--bare")
    git("remote", "add", "--", "origin", tag.repository)
    git(
        "fetch",
        "--depth=1",
        "--filter=blob:none",
        "--no-tags",
        "origin",
        f"{reference}:{reference}",
    )
    return git
