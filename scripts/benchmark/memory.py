"""The peak memory of all the processes that a command starts, which the kernel reports only one by one."""
import contextlib
import os
import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from .process import Outcome

INTERVAL = 0.1


def _descendants(process: str) -> Iterator[str]:
    with contextlib.suppress(OSError):
        for children in Path("/proc", process, "task").glob("*/children"):
            for child in children.read_text().split():
                yield child
                yield from _descendants(child)


def _resident_bytes() -> int:
    pages = 0
    for process in _descendants("self"):
        with contextlib.suppress(OSError):
            pages += int(Path("/proc", process, "statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE")


def with_total_memory(run: Callable[[], Outcome]) -> Outcome:
    """Samples the resident sizes of all children of this process, so no other command may run meanwhile."""
    sizes = [0]
    ended = threading.Event()

    def watch() -> None:
        while not ended.wait(INTERVAL):
            sizes.append(_resident_bytes())

    threading.Thread(target=watch).start()
    try:
        outcome = run()
    finally:
        ended.set()
    return replace(outcome, cost=replace(outcome.cost, memory=max(sizes)))
