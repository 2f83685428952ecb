"""Our pre-inliner beside llvm-profgen's, on the same context-sensitive samples."""
import statistics
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from .. import build
from ..build import Kind
from ..builds import Built, mended, stock
from ..case import Case
from ..groups import label
from ..lab import Lab
from ..program import Program
from ..selection import Selection, choose
from ..tables import Table, against, number

DEFAULT_PAIRS = ["nlohmann-3.12", "fmt-10", "boost-json", "libiberty", "llvm-demangle", "zlib"]
FRAME_POINTERS = ["-fno-omit-frame-pointer", "-mno-omit-leaf-frame-pointer"]


@dataclass(frozen=True)
class Recording:
    contexts: Path  # Every context, with nothing decided.
    preinlined: Path  # The same after llvm-profgen's pre-inliner, with its defaults.


def record(lab: Lab, program: Program) -> Recording:
    binary = build.link_stock(lab, build.compile_thin(lab, program, Kind.PROBES, flags=FRAME_POINTERS)).path

    def make(folder: Path) -> None:
        lab.run(lab.profmend, "record", "--contexts=yes", "--raw=raw", "-o", "contexts.prof", "--", binary,
                *program.long_training, folder=folder)
        lab.run("llvm-profgen", f"--binary={binary}", "--perfscript=raw", "--output=preinlined.prof", folder=folder)
        (folder / "raw").unlink()

    folder = lab.store.folder("contexts", [binary, program.long_training], make)
    return Recording(folder / "contexts.prof", folder / "preinlined.prof")


# `profgen` is a stock build with the profile from llvm-profgen's pre-inliner. `ours` gives profmend the same samples
# with all their contexts, and `replayed` gives it llvm-profgen's profile. The stale builds use the old release's.
BUILDS: Mapping[str, Callable[[Case], Built]] = {
    "profgen": lambda case: stock(case, record(case.lab, case.new).preinlined),
    "ours": lambda case: mended(case, record(case.lab, case.new).contexts),
    "replayed": lambda case: mended(case, record(case.lab, case.new).preinlined),
    "stale-profgen": lambda case: stock(case, record(case.lab, case.old).preinlined),
    "stale-ours": lambda case: mended(case, record(case.lab, case.old).contexts, case.old_shapes),
    "stale-replayed": lambda case: mended(case, record(case.lab, case.old).preinlined, case.old_shapes),
}


@dataclass(frozen=True)
class Ratios:
    """To the build without a profile."""
    instructions: float
    text: float


def _ratios(built: Built) -> Ratios:
    built.require_right_output()
    plain = stock(built.case, None)
    return Ratios(built.instructions() / plain.instructions(), built.text_size() / plain.text_size())


def _mean(results: Mapping[Case, Mapping[str, Ratios]], name: str) -> Ratios:
    return Ratios(statistics.geometric_mean(row[name].instructions for row in results.values()),
                  statistics.geometric_mean(row[name].text for row in results.values()))


def _target_row(text: str, ours: Ratios, theirs: Ratios) -> list[str]:
    return [text, against(ours.instructions / theirs.instructions, 1, ".3f"), f"{theirs.text - 1:+.1%}",
            against(ours.text - 1, (theirs.text - 1) / 2, "+.1%")]


def run(lab: Lab, selection: Selection) -> Iterator[Table]:
    names = choose("build", selection.build_names, list(BUILDS))

    def measure(case: Case) -> dict[str, Ratios]:
        return dict(zip(names, lab.each(lambda name: _ratios(BUILDS[name](case)), names)))

    cases = selection.few_cases(lab, Kind.PROBES, DEFAULT_PAIRS)
    results = dict(zip(cases, lab.each(measure, cases)))
    means = {name: _mean(results, name) for name in names}
    rows = {label(case): row for case, row in results.items()} | {"*geometric mean*": means}
    yield Table("preinliner", "Pre-inlining: executed instructions / size of .text, to the build without a profile",
                ["Pair", *names],
                [[title, *(f"{number(row[name].instructions)} / {number(row[name].text, '.2f')}" for name in names)]
                 for title, row in rows.items()])
    yield Table("preinliner-targets", "Pre-inlining targets: no more instructions, and at most half the growth",
                ["Profile", "Our instructions to llvm-profgen's", "Its growth of .text", "Ours"],
                [_target_row(text, means[f"{prefix}ours"], means[f"{prefix}profgen"])
                 for text, prefix in (("fresh", ""), ("stale", "stale-"))
                 if f"{prefix}ours" in means and f"{prefix}profgen" in means])
