"""Time and memory for one function of very many calls, half of them changed."""
from collections.abc import Iterator
from dataclasses import astuple

from .. import build, flows, generated
from ..build import Kind
from ..lab import Lab
from ..process import Cost
from ..routes import Route
from ..selection import Selection
from ..tables import Table, verdict
from ..timing import COST_HEADER, MEGABYTE, command_trial, cost_cells, cost_of, race

CALLS = [6_500, 20_000, 65_000]
TARGET_CALLS = 20_000
TARGET = Cost(wall=1.0, memory=300 * MEGABYTE)


def _stock(lab: Lab, program: generated.Generated) -> Cost:
    """Takes gigabytes, so it is timed only once, whatever the round."""
    module, = flows.unoptimised_modules(lab, program.new, Kind.PROBES)
    command = [*flows.loader_command(module, Kind.PROBES, program.profile, salvage=True), "-disable-output"]
    return Cost(*lab.store.value("race", [lab.llvm_version, command],
                                 lambda: astuple(cost_of(lab, command, lab.store.root))))


def _rows(lab: Lab, calls: int) -> Iterator[list[str]]:
    program = generated.long_function(lab, calls)
    old, new = (build.compile_thin(lab, release, Kind.PROBES, flags=generated.UNOPTIMISED)
                for release in (program.old, program.new))
    shapes = build.extract_shapes(lab, old.files)
    mend = ["mend", f"--profile={program.profile}", "-o", "mended.prof", *map(str, new.files)]
    trials = {"`profmend mend`": command_trial(lab, lab.profmend, *mend),
              "`profmend mend --binary`": command_trial(lab, lab.profmend, *mend, f"--binary={shapes}")}
    for name, cost in race(lab, [new.files, program.profile], trials, runs=2).items():
        is_met = cost.wall <= TARGET.wall and cost.memory <= TARGET.memory
        yield [f"{calls:,}", name, *cost_cells(cost), f"1 s, 300 MB: {verdict(is_met)}" * (calls == TARGET_CALLS)]
    if calls != TARGET_CALLS:
        return
    links = {"stock link without a profile": command_trial(lab, *Route.WRAPPER.stock_link(new, None))}
    for route in Route:
        link = route.mended_link(lab, new, [f"profile={program.profile}"])
        links[f"link ({route.value})"] = command_trial(lab, *link)
    yield [f"{calls:,}", "stock loader (`opt`), on one thread", "", *cost_cells(_stock(lab, program))[1:], ""]
    for name, cost in race(lab, [new.files, program.profile], links, runs=1).items():
        yield [f"{calls:,}", name, *cost_cells(cost), ""]


def run(lab: Lab, _selection: Selection) -> Iterator[Table]:
    yield Table("long-function", "One function of many calls, half of them changed",
                ["Calls", "Work", *COST_HEADER, "Target"], [row for calls in CALLS for row in _rows(lab, calls)])
