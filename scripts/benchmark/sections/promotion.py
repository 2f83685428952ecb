"""Indirect-call promotion after a stale compile-time profile: targets compared once, and compared again."""
import re
from collections import Counter
from collections.abc import Iterator

from .. import build
from ..build import Binary, Kind
from ..case import Case
from ..groups import label
from ..lab import Lab
from ..selection import Selection
from ..tables import Table

USUAL_PAIRS = ["boost-json", "libstdc++"]

# Only for full LTO does the compiler itself promote. The IR is read after the last pass that does.
FULL_LTO = ["-flto=full"]
PRINT = [*FULL_LTO, "-Wl,-mllvm,-print-after=pgo-icall-prom"]


def _comparisons(binary: Binary) -> str:
    """How many pairs of a called pointer and a function are compared, and how many of those more than once."""
    functions = set(re.findall(r"^(?:define|declare) [^@]*(@[^(]+)\(", binary.link.messages, re.MULTILINE))
    counts: Counter[tuple[int, str, str]] = Counter()
    for index, body in enumerate(re.findall(r"^define .*?^}", binary.link.messages, re.MULTILINE | re.DOTALL)):
        calls = Counter(re.findall(r"(?:call|invoke) [^@\n]*?(%[\w.]+)\(", body))
        compared = re.findall(r"icmp eq ptr (%\S+), (@[^,\s]+)", body)
        counts.update((index, pointer, target) for pointer, target in compared
                      if calls[pointer] == 1 and target in functions)
    return f"{len(counts)} / {sum(count > 1 for count in counts.values())}"


def _row(case: Case) -> list[str]:
    lab = case.lab
    # A profile of an optimised binary has the promoted targets inlined, so the compiler promotes them too.
    profile = case.fresh_from_optimised
    objects = build.compile_thin(lab, case.new, case.kind, profile, flags=FULL_LTO)
    stock = build.link_stock(lab, objects, profile, flags=PRINT)
    ours = [build.link_mended(lab, objects, profile, options=["test-forget-promotions"], flags=PRINT),
            build.link_mended(lab, objects, profile, flags=PRINT)]
    return [label(case), *map(_comparisons, [stock, *ours])]


def run(lab: Lab, selection: Selection) -> Iterator[Table]:
    yield Table("promotion", "Promoted targets / those promoted twice at one call, under full LTO",
                ["Pair", "Stock", "profmend without history", "profmend"],
                lab.each(_row, selection.few_cases(lab, Kind.PROBES, USUAL_PAIRS)))
