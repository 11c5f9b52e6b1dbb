"""Which of upstream's tags are releases, and which of them is meant."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from ..problems import error, unknown
from ..spec.schema import UpstreamSpec
from .git import Repository

LATEST = "latest"
NUMBER = re.compile(r"\d+(?:\.\d+)+", re.ASCII)

_NOT_FINAL = re.compile(r"(?<![a-z])(rc|alpha|beta|dev|pre|test|nightly|[ab](?=\d))(?![a-z])")


class Tag(NamedTuple):
    name: str
    repository: Repository
    release: str  # empty unless the tag is that of a final release, in a known scheme


def numbers(version: str) -> list[int]:
    """For comparing: 7.13 is 7.13.0."""
    found = re.match(r"\d+(\.\d+)*", version, re.ASCII)
    return [*map(int, re.sub(r"(\.0+)+$", "", found[0]).split("."))] if found else []


def tags_of(repository: Repository, upstream: UpstreamSpec) -> list[Tag]:
    prefix = "|".join(re.escape(each) or r"\D*" for each in _prefixes(upstream))
    final = re.compile(f"(?:{prefix})({NUMBER.pattern})", re.ASCII)
    found = [(name, final.fullmatch(name)) for name in repository.tags]
    return [Tag(name, repository, match[1] if match else "") for name, match in found]


def _prefixes(upstream: UpstreamSpec) -> list[str]:
    given = upstream.tag_prefix
    return [given] if isinstance(given, str) else given or [""]


def named(wanted: str, tags: Sequence[Tag]) -> list[Tag]:
    """By its name, or by its bare version."""
    version = numbers(wanted) if NUMBER.fullmatch(wanted) else None
    exact = [each for each in tags if wanted and wanted in (each.name, each.release)]
    return exact + [e for e in tags if e not in exact and numbers(e.release) == version]


def meant(wanted: str, repositories: Sequence[Repository], upstream: UpstreamSpec) -> list[Tag]:
    """The tag in each repository that has it. All of them must answer."""
    tags = [tag for each in repositories for tag in tags_of(each, upstream)]
    where = ", ".join(each.address for each in repositories)
    if wanted != LATEST:
        if not (found := named(wanted, tags)):
            raise error(where, unknown("tag", wanted, (each.name for each in tags)))
        return found
    examples = " or ".join(f"{each}1.2.3" for each in _prefixes(upstream))
    strange = [each for each in tags if _is_of_another_scheme(each, upstream)]
    if not (newest := named(max((e.release for e in tags), key=numbers, default=""), tags)):
        others = f"; it has {_listed(strange)}" if strange else ""
        raise error(where, f"no tag here is that of a release, such as {examples}{others}")
    if missed := _more_recent(strange, newest):
        raise error(
            where,
            f"{newest[0].name} may not be the latest release: {_listed(missed)} looks like a more "
            f"recent one, but is not named like {examples}. Add its prefix to the spec's "
            "`upstream.tag_prefix`, or list it under `upstream.other_tags` if it is no release",
        )
    return newest


def _is_of_another_scheme(tag: Tag, upstream: UpstreamSpec) -> bool:
    is_excused = any(fnmatchcase(tag.name, each) for each in upstream.other_tags)
    is_final = NUMBER.search(tag.name) and not _NOT_FINAL.search(tag.name.lower())
    return bool(is_final and not tag.release and not is_excused)


def _version_in(tag: Tag) -> list[int]:
    return numbers(NUMBER.findall(tag.name)[0])


def _more_recent(strange: Sequence[Tag], newest: Sequence[Tag]) -> list[Tag]:
    """A patch of an old release may come after a new one, so a higher number counts as well."""
    if not strange:
        return []
    tags = [*strange, *newest]
    commits = {
        home: home.commits(each.name for each in tags if each.repository is home)
        for home in dict.fromkeys(each.repository for each in tags)
    }
    time = max(commits[each.repository].time(each.name) for each in newest)

    def is_more_recent(tag: Tag) -> bool:
        history = commits[tag.repository]
        peers = [each.name for each in newest if each.repository is tag.repository]
        if not peers:
            return history.time(tag.name) > time
        if any(history.is_within(tag.name, each) for each in peers):
            return False
        return history.time(tag.name) >= time or _version_in(tag) > numbers(newest[0].release)

    return [*filter(is_more_recent, strange)]


def _listed(tags: Sequence[Tag]) -> str:
    first, *rest = dict.fromkeys(each.name for each in sorted(tags, key=_version_in, reverse=True))
    return first + f" (and {len(rest)} more)" * bool(rest)
