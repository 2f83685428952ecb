"""A linked build of an application, and what is measured of its runs."""
import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from . import build, execution
from .application import Compiled, Workload
from .lab import Lab
from .memory import with_total_memory
from .process import BenchError, Cost
from .timing import Trial, race

CACHE = "cache"


@dataclass(frozen=True)
class Build:
    compiled: Compiled
    flags: Sequence[str]
    folder: Path  # Holds the program, and the caches that its link filled.
    link: Cost

    @property
    def binary(self) -> Path:
        return self.folder / "program"


def link(lab: Lab, compiled: Compiled, flags: Sequence[str], ingredients: Sequence[object] = ()) -> Build:
    """The ingredients stand for the flags."""
    flags = [*flags, f"-Wl,--thinlto-cache-dir={CACHE}"]
    folder, outcome = lab.timed(
        "link", [compiled.link_command([]), ingredients, lab.timing_round],
        lambda folder: with_total_memory(lambda: lab.run(*compiled.link_command(flags), folder=folder)))
    return Build(compiled, flags, folder, outcome.cost)


def link_mended(lab: Lab, compiled: Compiled, profile: Path) -> Build:
    return link(lab, compiled, build.profmend_flags(lab, f"profile={profile}"), [lab.profmend_version, profile])


def count(lab: Lab, compiled: Compiled, workload: Workload) -> tuple[Build, Path]:
    """The counting build, and its exact profile."""
    counting = link(lab, compiled, build.profmend_flags(lab, "count"), [lab.profmend_version, "count"])

    def record(path: Path) -> None:
        workload.run(lab, [counting.binary], [lab.profmend, "record", "--sampler=counters", "-o", path, "--"])

    return counting, lab.store.file("counted", "app.prof", [counting.binary, workload.script], record)


def instructions(lab: Lab, binary: Path, workload: Workload) -> int:
    """Cachegrind without its simulation counts several times faster than callgrind."""
    def count() -> int:
        with tempfile.TemporaryDirectory() as folder:
            workload.run(lab, ["valgrind", "--quiet", "--tool=cachegrind", "--cache-sim=no",
                               f"--cachegrind-out-file={folder}/%p", stripped])
            return sum(int(total) for counts in Path(folder).iterdir()
                       for total in re.findall(r"^summary: (\d+)", counts.read_text(), re.MULTILINE))

    stripped = execution.without_debug_info(lab, binary)
    return lab.store.value("count", [stripped, workload.script], count)


def require_same_output(lab: Lab, builds: Sequence[Build], workload: Workload) -> None:
    def output(each: Build) -> str:
        return lab.store.value("output", [each.binary, workload.script],
                               lambda: workload.run(lab, [each.binary]).output)

    for each in builds:
        if output(each) != output(builds[0]):
            raise BenchError(f"{each.binary} prints something else than {builds[0].binary}")


def run_times(lab: Lab, builds: dict[str, Build], workload: Workload) -> dict[str, Cost]:
    def trial(binary: Path) -> Trial:
        return lambda _folder: workload.run(lab, [binary]).cost

    return race(lab, [[each.binary for each in builds.values()], workload.script],
                {name: trial(each.binary) for name, each in builds.items()}, runs=execution.TIMED_RUNS)
