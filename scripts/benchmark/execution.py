"""Runs programs: natively for their time, and under callgrind for counts that repeat exactly."""
import re
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from .lab import Lab
from .process import Word

TIMED_RUNS = 7


def without_debug_info(lab: Lab, binary: Path) -> Path:
    """Valgrind cannot read all of LLVM's DWARF. This also lets binaries with the same code share results."""
    return lab.store.file("stripped", "program", [binary], lambda path: lab.run(
        "llvm-strip", "--strip-debug", "--remove-section=.note.gnu.build-id", binary, "-o", path))


def _callgrind(lab: Lab, stripped: Path, arguments: Sequence[Word], *options: str) -> str:
    with tempfile.NamedTemporaryFile("r") as counts:
        lab.run("valgrind", "--tool=callgrind", f"--callgrind-out-file={counts.name}", *options, stripped, *arguments)
        return counts.read()


def _sum_counts(lab: Lab, binary: Path, arguments: Sequence[Word], pattern: str, *options: str) -> int:
    stripped = without_debug_info(lab, binary)
    return lab.store.value("count", [stripped, arguments, pattern], lambda: sum(
        int(count) for count in re.findall(pattern, _callgrind(lab, stripped, arguments, *options), re.MULTILINE)))


def instructions(lab: Lab, binary: Path, arguments: Sequence[Word]) -> int:
    """Executed instructions, those of shared libraries included."""
    return _sum_counts(lab, binary, arguments, r"^totals: (\d+)")


def taken_branches(lab: Lab, binary: Path, arguments: Sequence[Word]) -> int:
    """Taken jumps, conditional or not, without calls and returns."""
    return _sum_counts(lab, binary, arguments, r"^j(?:ump|cnd)=(\d+)", "--collect-jumps=yes", "--dump-instr=yes")


def output(lab: Lab, binary: Path, arguments: Sequence[Word]) -> str:
    return lab.store.value("output", [binary, arguments], lambda: lab.run(binary, *arguments).output)


def run_times(lab: Lab, binaries: Sequence[Path], arguments: Sequence[Word]) -> list[float]:
    """Each binary's least CPU time. They take turns, so that a slow spell of the machine hits them all."""
    def measure() -> list[float]:
        rounds = [[lab.run(binary, *arguments).cost.cpu for binary in binaries] for _ in range(TIMED_RUNS)]
        return [min(times) for times in zip(*rounds)]

    return lab.store.value("time", [binaries, arguments, lab.timing_round], measure)


def _unsymbolized_profile(counts: str, binary: Path) -> str:
    """Turns callgrind's counts into llvm-profgen's: a range for each instruction, a branch for each call.

    In callgrind's output, "ob=" names the object that the following costs are in, and "cob=" the object of
    the next call's target when that is another. The cost line after "calls=" gives the call's address.
    """
    ranges: Counter[str] = Counter()
    branches: Counter[str] = Counter()
    current_object = ""
    target_object = ""
    lines = iter(counts.splitlines())
    for line in lines:
        field, _, value = line.partition("=")
        if field == "ob":
            current_object = value
        elif field == "cob":
            target_object = value
        elif field == "calls":
            count, target = value.split()[:2]
            source = next(lines).split()[0]
            if current_object == (target_object or current_object) == str(binary):
                branches[f"{int(source, 16):x}->{int(target, 16):x}"] += int(count)
            target_object = ""
        elif line.startswith("0x") and current_object == str(binary):
            address, *costs = line.split()
            if costs:
                ranges[f"{int(address, 16):x}-{int(address, 16):x}"] += int(costs[0])
    return "".join(f"{len(table)}\n" + "".join(f"{place}:{count}\n" for place, count in table.items())
                   for table in (ranges, branches))


def exact_profile(lab: Lab, binary: Path, arguments: Sequence[Word]) -> Path:
    """A text profile that counts every execution, from a binary that is not position-independent."""
    def make(profile: Path) -> None:
        stripped = without_debug_info(lab, binary)
        counts = _callgrind(lab, stripped, arguments, "--dump-instr=yes", "--dump-line=no", "--compress-pos=no",
                            "--compress-strings=no", "--separate-recs=1", "--skip-plt=no")
        unsymbolized = profile.with_suffix(".raw")
        unsymbolized.write_text(_unsymbolized_profile(counts, stripped))
        lab.run("llvm-profgen", f"--binary={binary}", f"--unsymbolized-profile={unsymbolized}", "--use-offset=0",
                "--format=text", f"--output={profile}")

    return lab.store.file("profile", "exact.prof", [binary, arguments], make)


def sampled_profile(lab: Lab, binary: Path, arguments: Sequence[Word]) -> Path:
    """A profile from `profmend record`. It is an input like any other, so a new profmend does not take it again."""
    def make(profile: Path) -> None:
        lab.run(lab.profmend, "record", "-o", profile, "--", binary, *arguments)
        Path(f"{profile}.shapes").unlink(missing_ok=True)  # Or the builds that go without shapes would find them.

    return lab.store.file("profile", "sampled.prof", [binary, arguments], make)
