"""Real libraries that rocbind does not ship, fetched into the rig's cache."""

import sys

from tests.rig import cache, debian
from tests.rig.tools import announce, run

# cuSPARSE links to nvJitLink.
_WHEELS = ("nvidia-cusparse==12.9.8.2", "nvidia-curand==10.4.5.76", "nvidia-nvjitlink==13.5.79")
_PACKAGES = ("libsqlite3-0", "libsqlite3-dev", "zlib1g", "zlib1g-dev")


def nvidia():
    """The folder that holds include/ and lib/ of cuSPARSE and cuRAND."""

    def fetch(folder):
        announce("downloading cuSPARSE and cuRAND")
        options = ("--no-deps", "--only-binary=:all:", "--no-cache-dir", "--target", folder)
        run(sys.executable, "-m", "pip", "install", *options, *_WHEELS)

    return cache.entry(f"foreign/nvidia-{cache.digest(*_WHEELS)}", fetch) / "nvidia/cu13"


def sqlite_and_zlib():
    """The folder in which this machine's Debian packages of both are unpacked."""
    suite = debian.Suite(debian.host_codename())

    def fetch(folder):
        announce("downloading SQLite and zlib")
        debian.unpack([suite.offers(name)[0] for name in _PACKAGES], folder)

    return cache.entry(f"foreign/{suite.name}-{cache.digest(*_PACKAGES)}", fetch)
