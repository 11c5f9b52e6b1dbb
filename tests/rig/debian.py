"""Finding and unpacking Debian packages, with private apt state and no root."""

from __future__ import annotations

import os
import platform
import re
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from email.parser import HeaderParser
from pathlib import Path

from . import cache
from .errors import ReleaseGone, RigError
from .tools import announce, require, run

LIBRARY_FOLDER = Path("usr/lib/x86_64-linux-gnu")

_KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
_RELATION = re.compile(r"\s*(?P<name>[^\s:(]+)\S*\s*(?:\((?P<operator>[<=>]+) *(?P<version>.+)\))?")

# Read after the system's configuration, so that its proxies still apply.
_APT_CONFIGURATION = """\
Dir::State::Lists "{state}/lists";
Dir::State::status "/dev/null";
Dir::Cache "{state}";
Dir::Cache::pkgcache "pkgcache.bin";
Dir::Etc::SourceList "{state}/sources.list";
Dir::Etc::SourceParts "{state}/empty";
Dir::Etc::Preferences "/dev/null";
Dir::Etc::PreferencesParts "{state}/empty";
APT::Default-Release "";
#clear APT::Architectures;
Acquire::Languages "none";
Acquire::Retries "3";
// By default an unreachable mirror is only a warning, and would look like an empty suite.
APT::Update::Error-Mode "any";
// The system's hooks refresh system-wide catalogues.
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
"""


@dataclass(frozen=True)
class Package:
    suite: Suite
    name: str
    version: str
    section: str
    depends: str

    @property
    def upstream_version(self) -> str:
        """7.2.4 for 1:7.2.4+dfsg-1."""
        return re.split(r"[+~-]", self.version.split(":")[-1])[0]


class Suite:
    """One suite of the archive. Its index is refreshed at the first question."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._state = cache.root() / "apt" / name
        self._refreshed = False

    def offers(self, name: str) -> list[Package]:
        """Every version of a package, newest first."""
        # Asked first because `show` fails alike on an unknown name and on a broken index.
        if name not in self._apt("apt-cache", "pkgnames", name).split():
            return []
        stanzas = self._apt("apt-cache", "show", name).strip().split("\n\n")
        return [
            Package(self, name, fields["Version"], fields["Section"], fields.get("Depends", ""))
            for fields in map(HeaderParser().parsestr, stanzas)
        ]

    def download(self, packages: Iterable[Package], folder: Path) -> None:
        wanted = [f"{package.name}={package.version}" for package in packages]
        self._apt("apt-get", "download", *wanted, cwd=folder)

    def _apt(self, program: str, *arguments: str, cwd: Path | None = None) -> str:
        with cache.lock(f"apt/{self.name}"):
            if not self._refreshed:
                self._refresh()
            return run(program, "-c", self._state / "apt.conf", *arguments, cwd=cwd)

    def _refresh(self) -> None:
        source = f"deb [signed-by={_KEYRING}] {mirror()} {self.name} main\n"
        announce(f"reading the index of Debian {self.name}")
        for folder in "lists/partial", "archives/partial", "empty":
            (self._state / folder).mkdir(parents=True, exist_ok=True)
        (self._state / "sources.list").write_text(source)
        (self._state / "apt.conf").write_text(_APT_CONFIGURATION.format(state=self._state))
        run("apt-get", "-c", self._state / "apt.conf", "-qq", "update")
        self._refreshed = True


def host_codename() -> str:
    """The suite that this machine runs, such as bookworm."""
    try:
        system = platform.freedesktop_os_release()
    except OSError:
        system = {}
    if system.get("ID") != "debian" or platform.machine() != "x86_64":
        found = f"{system.get('PRETTY_NAME', platform.system())} on {platform.machine()}"
        raise RigError(f"the MIOpen rig needs Debian on x86_64, and this is {found}")
    return system.get("VERSION_CODENAME", "sid")


def mirror() -> str:
    """The archive that the system's own apt takes Debian from."""
    codename = host_codename()
    require("apt-get", "apt-cache", "dpkg")
    if chosen := os.environ.get("ROCBIND_RIG_MIRROR"):
        return chosen
    listing = run(
        *("apt-get", "indextargets", "--no-release-info"),
        *("--format", "$(REPO_URI) $(RELEASE)", "Component: main"),
    )
    sources = [line.split() for line in listing.splitlines() if "security" not in line]
    if not sources:
        raise RigError("apt knows no Debian mirror; set ROCBIND_RIG_MIRROR to the address of one")
    # Vendors' repositories are listed too, and some of them use Debian's suite names.
    address, _ = max(sources, key=lambda source: ("/debian" in source[0], source[1] == codename))
    return address


def rocm_suites() -> list[Suite]:
    """A release enters experimental and later moves to sid, one package at a time."""
    return [Suite("sid"), Suite("experimental")]


def find(name: str, library: str, release: str, suites: Sequence[Suite]) -> Package:
    """A package of one release of a library. Raises ReleaseGone if no suite has it."""
    others = []
    for suite in suites:
        for package in suite.offers(name):
            if package.upstream_version == release:
                return package
            others.append(f"{package.version} in {suite.name}")
    raise ReleaseGone(library, release, f"{name} is {', '.join(others) or 'in neither suite'}")


def with_libraries(
    packages: Iterable[Package], suites: Sequence[Suite], *, except_for: str
) -> list[Package]:
    """The packages and the shared libraries they need, directly or not.

    Names that match the regular expression `except_for` are neither taken nor followed.
    """
    found = {package.name: package for package in packages}
    unexplored = list(found.values())
    while unexplored:
        for dependency in filter(None, unexplored.pop().depends.split(",")):
            relation = _RELATION.match(dependency.split("|")[0])
            assert relation, dependency
            if relation["name"] in found or re.match(except_for, relation["name"]):
                continue
            package = next(_satisfying(relation, suites), None)
            if package and package.section == "libs":
                found[package.name] = package
                unexplored.append(package)
    return list(found.values())


def _satisfying(relation: re.Match[str], suites: Sequence[Suite]) -> Iterator[Package]:
    name, operator, version = relation.groups()
    for suite in suites:
        for package in suite.offers(name):
            compare = ["dpkg", "--compare-versions", package.version, operator, version]
            if operator is None or subprocess.run(compare).returncode == 0:
                yield package


def unpack(packages: Sequence[Package], folder: Path, *, except_for: Sequence[str] = ()) -> None:
    """Download packages and unpack them all into one tree, with a list of what it holds.

    Files that match a pattern in `except_for` are left out.
    """
    extract = 'set -o pipefail; dpkg --fsys-tarfile "$0" | tar -x --no-same-owner "$@"'
    exclusions = [f"--exclude={pattern}" for pattern in except_for]
    with tempfile.TemporaryDirectory(dir=folder) as downloads:
        for suite in {package.suite for package in packages}:
            suite.download((each for each in packages if each.suite is suite), Path(downloads))
        for archive in sorted(Path(downloads).glob("*.deb")):
            run("bash", "-c", extract, archive, *exclusions, cwd=folder)
    contents = sorted(f"{package.name} {package.version}\n" for package in packages)
    (folder / "packages.txt").write_text("".join(contents))
