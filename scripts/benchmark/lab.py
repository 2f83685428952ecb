"""What every measurement needs: the cache, LLVM, and the profmend under test."""
import functools
import json
import os
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import TypeVar

from .process import BenchError, Cost, Outcome, Word, run
from .store import Store, digest

T = TypeVar("T")
R = TypeVar("R")


class Lab:
    def __init__(self, work: Path, prefix: Path, jobs: int = 1, llvm_config: str = "llvm-config-22",
                 timing_round: str = "") -> None:
        """Timings are cached apart for each `timing_round`, so a new name takes them all again."""
        self.store = Store(work)
        self.prefix = prefix.resolve()
        self.jobs = jobs
        self.timing_round = timing_round
        self.llvm_version, bindir = run(llvm_config, "--version", "--bindir").output.splitlines()
        self.llvm = Path(bindir)
        self._slots = threading.Semaphore(jobs)

    @functools.cached_property
    def profmend(self) -> Path:
        command = self.prefix / "bin" / "profmend"
        if not command.is_file():
            raise BenchError(f"{command} is missing: build profmend, or name its build folder with --prefix")
        return command

    @functools.cached_property
    def profmend_version(self) -> str:
        """A digest of profmend's programs and libraries: an ingredient of all that they make."""
        parts = [self.profmend, *self.prefix.glob("bin/ld.profmend"), *self.prefix.glob("lib/*profmend*.so"),
                 *self.prefix.glob("lib/profmend/*")]
        return digest(sorted(part for part in parts if part.is_file()))

    def run(self, *command: Word, folder: Path | None = None) -> Outcome:
        """Runs a command when one of the jobs is free. Its environment is fixed, as it shifts the stack."""
        with self._slots:
            return run(*command, folder=folder, environment={"PATH": f"{self.llvm}:{os.defpath}", "LC_ALL": "C"})

    def each(self, work: Callable[[T], R], items: Iterable[T]) -> list[R]:
        with ThreadPoolExecutor(self.jobs) as pool:
            return list(pool.map(work, items))

    def timed(self, step: str, ingredients: Sequence[object], make: Callable[[Path], Outcome]) -> tuple[Path, Outcome]:
        """A cached step that is one command: its folder, and what the command said and cost when it ran."""
        def record(folder: Path) -> None:
            (folder / "outcome.json").write_text(json.dumps(asdict(make(folder))))

        folder = self.store.folder(step, [self.llvm_version, *ingredients], record)
        saved = json.loads((folder / "outcome.json").read_text())
        return folder, Outcome(saved["output"], saved["messages"], Cost(**saved["cost"]))
