"""What a child process has tried, written before each attempt so that it outlives a crash."""

import json
from dataclasses import dataclass, field


class Writer:
    def __init__(self, path):
        self._file = path.open("ab", buffering=0)

    def write(self, event, *details):
        self._file.write(json.dumps([event, *details]).encode() + b"\n")

    def close(self):
        self._file.close()


@dataclass
class Journal:
    tests: list = field(default_factory=list)  # those that were started
    cases: set = field(default_factory=set)
    swept: set = field(default_factory=set)
    declined: dict = field(default_factory=dict)  # the cases that only the library refused
    faults: dict = field(default_factory=dict)  # by case
    running: str = ""  # the case in which the last child ended, if it did
    finished: bool = False


def read(path):
    journal = Journal()
    for event, *details in map(json.loads, path.read_bytes().splitlines()):
        journal.running = details[0] if event == "case" else ""
        journal.finished = event == "finished"
        if event == "test":
            journal.tests += details
        elif event == "case":
            journal.cases.update(details)
        elif event == "swept":
            journal.swept.update(details)
        elif event == "declined":
            journal.declined.setdefault(*details)
        elif event == "fault":
            journal.faults.setdefault(*details)
    return journal
