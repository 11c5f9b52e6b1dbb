"""Reads and writes `specs/<library>/proof.json`, with nothing but the standard library."""

import json
import re

from tests.support import CHECKOUT

REFERENCE, RAN = ANYWHERE = ("reference", "ran")
ON_A_GPU = ("reference on a GPU", "ran on a GPU")
NOT_RUN = "not run"


def _path(package):
    return CHECKOUT / "specs" / package / "proof.json"


def read(package):
    return json.loads(_path(package).read_bytes()) if _path(package).exists() else {}


def write(package, claims):
    _path(package).write_text(json.dumps(claims, indent=0, sort_keys=True) + "\n")


def wrapped(package):
    """The C functions that the coverage report lists as wrapped."""
    report = (CHECKOUT / "generated" / package / "coverage.md").read_text()
    table = report.partition("## Functions, wrapped")[2].partition("\n## ")[0]
    return set(re.findall(r"^\| (\w+) \|", table, re.MULTILINE))


def corrected(claims, shown, *, gpu, judged):
    """The claims, given what tests have `shown`: REFERENCE or RAN, by function.

    Any run can raise a claim. Only for the functions `judged` can it lower or withdraw one.
    """
    best, ran = levels = ON_A_GPU if gpu else ANYWHERE
    true = {name: each for name, each in claims.items() if not (name in judged and each in levels)}
    for name, level in shown.items():
        # That a function runs anywhere says more than that it runs on a GPU.
        if true.get(name) != best and not (gpu and true.get(name) in ANYWHERE):
            true[name] = best if level == REFERENCE else ran
    return true
