"""The release pairs, and how stale each one's profile is. Needs no profmend."""
from collections.abc import Iterator

from .. import build, execution
from ..build import Kind
from ..case import Case
from ..groups import label
from ..lab import Lab
from ..selection import Selection
from ..tables import Table, number


def _row(case: Case) -> list[str]:
    binary = build.link_stock(case.lab, case.new_objects).path
    executed = execution.instructions(case.lab, binary, case.new.trial)
    return [label(case), f"{case.pair.old} to {case.pair.new}", "C" if case.new.link_driver == "clang" else "C++",
            str(len(case.new.sources)), f"{executed / 1e6:.0f} M", f"{case.renamed_share:.0%}",
            number(case.drift())]


def run(lab: Lab, selection: Selection) -> Iterator[Table]:
    yield Table("corpus", "Release pairs: (R) has mass renames, (H) is held out",
                ["Pair", "Releases", "Language", "Modules", "Instructions", "Renamed", "Drift"],
                lab.each(_row, selection.cases(lab, Kind.PROBES)))
