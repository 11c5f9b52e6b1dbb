"""Eight threads that use, close, replace and collect shared objects. Meant for a child process."""

import gc
import random
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

from rocbind import StateError


def churn(makers, actions, rounds):
    """Run the actions at random on what the makers give, and print those that ever succeeded.

    `StateError` is the only exception that an action may raise.
    """
    shared = SimpleNamespace(**{name: make() for name, make in makers.items()})

    def work(seed):
        pick, succeeded = random.Random(seed), Counter()
        for _ in range(rounds):
            name, action, luck = pick.choice(list(makers)), pick.choice(actions), pick.random()
            if luck < 0.1:
                getattr(shared, name).close()
            if luck < 0.2:
                cycle = [getattr(shared, name)]  # so that collection destroys it, in any thread
                cycle.append(cycle)
                setattr(shared, name, makers[name]())
            try:
                action(shared)
            except StateError:
                continue
            succeeded[action.__name__] += 1
        return succeeded

    sys.setswitchinterval(1e-5)
    gc.set_threshold(50)
    with ThreadPoolExecutor(8) as pool:
        print(*sorted(sum(pool.map(work, range(8)), Counter())))
