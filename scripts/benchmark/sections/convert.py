"""Converting a profile of 200,000 functions to ExtBinary, beside llvm-profdata."""
from collections.abc import Iterator

from .. import flows, generated
from ..lab import Lab
from ..selection import Selection
from ..tables import Table, against
from ..timing import COST_HEADER, MEGABYTE, command_trial, cost_cells, race


def run(lab: Lab, _selection: Selection) -> Iterator[Table]:
    text = generated.many_modules(lab, *generated.HUGE).profile
    rows = []
    for name, profile in ("text", text), ("ExtBinary", flows.as_extbinary(lab, text)):
        stock, ours = race(lab, [profile], {
            "stock": command_trial(lab, "llvm-profdata", "merge", "--sample", "--extbinary", profile, "-o", "out"),
            "ours": command_trial(lab, lab.profmend, "convert", profile, "-o", "out"),
        }, runs=2).values()
        source = f"{name}, {profile.stat().st_size / MEGABYTE:.0f} MB"
        rows += [[source, "llvm-profdata", *cost_cells(stock), "", ""],
                 [source, "profmend", *cost_cells(ours), against(ours.wall / stock.wall, 1 / 4),
                  against(ours.memory / stock.memory, 1 / 3)]]
    yield Table("convert", "A profile of 200,000 functions to ExtBinary",
                ["From", "Tool", *COST_HEADER, "Time ratio (at most 1/4)", "Memory ratio (at most 1/3)"], rows)
