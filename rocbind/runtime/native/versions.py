"""Which known releases a library may be, to judge by the version that it reports."""

from collections.abc import Mapping

Version = tuple[int, ...]


def possible_releases(releases: Mapping[str, Version], version: Version) -> list[str]:
    """`releases` are oldest first, and one whose version is not known has an empty one.

    Between two releases, the library may be like either. None is left if it is too old.
    """
    names, known = list(releases), [each for each in releases.values() if each]
    if version in known:
        return [name for name in names if releases[name] == version]
    before = max((each for each in known if each < version), default=())
    after = min((each for each in known if each > version), default=())
    if not version or not after:
        return names[-1:]
    end = next(at for at, name in enumerate(names) if releases[name] == after)
    if not before:
        return [names[end]] if _same_series(after, version) else names[:end]
    start = max(at for at, name in enumerate(names) if releases[name] == before)
    if _same_series(before, version) and not _same_series(after, version):
        return [names[start]]
    return names[min(start, end) : max(start, end) + 1]


def dotted(version: Version) -> str:
    return ".".join(map(str, version))


def _same_series(one: Version, other: Version) -> bool:
    return one[:2] == other[:2]
