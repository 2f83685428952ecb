"""Runs commands, without a shell, and measures what they cost."""
import os
import shlex
import subprocess
import tempfile
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

Word = str | Path


class BenchError(Exception):
    """A failure whose message is meant for the user."""


@dataclass(frozen=True)
class Cost:
    """Seconds, and the peak resident bytes of the largest single process."""
    wall: float = 0.0
    cpu: float = 0.0
    memory: int = 0

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.wall + other.wall, self.cpu + other.cpu, max(self.memory, other.memory))


@dataclass(frozen=True)
class Outcome:
    output: str
    messages: str
    cost: Cost


def run(*command: Word, folder: Path | None = None, environment: Mapping[str, str] | None = None) -> Outcome:
    """Runs a command that must succeed. The cost includes the children it waited for."""
    words = [str(word) for word in command]
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as messages:
        start = time.perf_counter()
        try:
            child = subprocess.Popen(words, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=output,
                                     stderr=messages)
        except OSError as error:
            raise BenchError(f"cannot run {words[0]}: {error.strerror}") from error
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        cost = Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)
        output.seek(0)
        messages.seek(0)
        outcome = Outcome(output.read().decode(errors="replace"), messages.read().decode(errors="replace"), cost)
    if child.returncode:
        raise BenchError(f"exit status {child.returncode} from {shlex.join(words)[:2000]}\n{outcome.messages[-2000:]}")
    return outcome
