"""Flow-sensitive stale profiles: taken branches under stock LLVM and through profmend."""
import re
import statistics
from collections.abc import Iterator

from .. import build, execution
from ..case import Case, training_profile
from ..groups import label
from ..lab import Lab
from ..selection import Selection
from ..tables import Table, against, number

USUAL_PAIRS = ["fmt-10", "xxhash", "libiberty", "zlib"]

# What profmend-flow-sensitive switches on. Stock LLVM must also be told that a text profile is of that kind.
STOCK_OPTIONS = ["-enable-fs-discriminator", "-improved-fs-discriminator", "-profile-isfs"]
FOR_COMPILER = [f"-mllvm={option}" for option in STOCK_OPTIONS]
FOR_LINKER = [f"-Wl,-mllvm,{option}" for option in STOCK_OPTIONS]


def _figures(case: Case) -> tuple[list[float], str]:
    """Taken branches relative to no profile, and the share of samples that kept their detail.

    Machine blocks resemble the next build's only in a binary that was itself optimised with a profile.
    """
    lab = case.lab
    first = training_profile(lab, case.old, case.kind)
    plain, sensitive = (
        execution.exact_profile(lab, build.link_mended(lab, case.old_objects, first, options=options).path,
                                case.old.training)
        for options in (list[str](), ["flow-sensitive"]))
    shapes = build.extract_shapes(lab, case.old_objects.files)

    rebuilt = build.compile_thin(lab, case.new, case.kind, sensitive, flags=FOR_COMPILER)
    ours = build.link_mended(lab, case.new_objects, sensitive, shapes)
    binaries = [build.link_stock(lab, case.new_objects),
                build.link_stock(lab, rebuilt, sensitive, flags=FOR_LINKER),
                build.link_mended(lab, case.new_objects, plain, shapes), ours]
    none, *taken = (execution.taken_branches(lab, binary.path, case.new.trial) for binary in binaries)
    kept = re.search(r"([\d.]+%) of flow-sensitive", ours.link.messages)
    return [count / none for count in taken], kept[1] if kept else ""


def _cells(figures: list[float]) -> list[str]:
    stock, plain, sensitive = figures
    return [*map(number, figures), against(sensitive / stock, 1, ".3f"), number(sensitive / plain)]


def run(lab: Lab, selection: Selection) -> Iterator[Table]:
    for kind in selection.kinds:
        cases = selection.few_cases(lab, kind, USUAL_PAIRS)
        results = lab.each(_figures, cases)
        means = [statistics.geometric_mean(column) for column in zip(*(figures for figures, _ in results))]
        yield Table(f"flow-sensitive-{kind.value}", f"Taken branches, relative to no profile ({kind.value})",
                    ["Pair", "Stock FS", "profmend plain", "profmend FS", "FS to stock", "FS to plain", "Detail kept"],
                    [*([label(case), *_cells(figures), kept] for case, (figures, kept) in zip(cases, results)),
                     ["*geometric mean*", *_cells(means), ""]])
