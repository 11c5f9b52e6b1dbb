"""`python -m rocbind`: what a bug report needs to say about this machine's libraries."""

import argparse
import platform
import sys
import warnings
from collections.abc import Iterator
from importlib import metadata
from itertools import chain

from .diagnosis import libraries, self_test
from .runtime.native.library import Library


def _own_version() -> str:
    try:
        return metadata.version("rocbind")
    except metadata.PackageNotFoundError:
        return "(not installed)"


def _headers(library: Library) -> Iterator[tuple[str, str]]:
    try:
        from .diagnosis import headers
    except ModuleNotFoundError as failure:  # the bindings work without the generator's packages
        yield "header", f"not looked for: {failure}"
    else:
        yield from headers.describe(library)


def main() -> int:
    parser = argparse.ArgumentParser("python -m rocbind", description=__doc__)
    parser.add_argument(
        "--self-test",
        action="store_true",
        help="also compute on each GPU and compare with NumPy; "
        "exit 1 if a check fails, and 2 if none could run",
    )
    options = parser.parse_args()
    warnings.simplefilter("ignore")  # The report itself says when a library is too new.
    print(f"rocbind {_own_version()}, Python {platform.python_version()}, {platform.platform()}")
    for library in libraries.shipped():
        # Flushed line by line, so that a library that crashes leaves its name behind.
        print(f"\n{library.title} ({library.package})", flush=True)
        for label, text in chain(libraries.describe(library), _headers(library)):
            print(f"  {label + ':':11}{text}", flush=True)
    return self_test.run() if options.self_test else 0


if __name__ == "__main__":
    sys.exit(main())
