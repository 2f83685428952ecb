"""From a new profile to a new binary: one link through profmend, beside stock LLVM's full rebuild."""
import statistics
from collections.abc import Iterator
from pathlib import Path

from .. import build
from ..build import Kind
from ..case import Case
from ..lab import Lab
from ..process import Cost
from ..routes import Route
from ..selection import Selection
from ..tables import Table, against
from ..timing import command_trial, cost_of, race

LIMIT = 0.5


def _costs(case: Case) -> dict[str, Cost]:
    lab, profile = case.lab, case.fresh
    stock_objects = build.compile_thin(lab, case.new, case.kind, profile)
    command = build.compile_command(case.new, case.kind, build.thin_flags(profile))

    def recompile(folder: Path) -> Cost:
        return sum((cost_of(lab, [*command, "-c", source, "-o", folder / "object.o"], case.new.root)
                    for source in case.new.sources), Cost())

    return race(lab, [stock_objects.files, profile], {
        "compile": recompile,
        "link": command_trial(lab, *Route.WRAPPER.stock_link(stock_objects, profile)),
        **{route.value: command_trial(lab, *route.mended_link(lab, case.new_objects, [f"profile={profile}"]))
           for route in Route},
    }, runs=1)


def run(lab: Lab, selection: Selection) -> Iterator[Table]:
    rows = []
    ratios: dict[Route, list[float]] = {route: [] for route in Route}
    for case in selection.cases(lab, Kind.PROBES):
        if case.new.link_driver == "clang++":
            costs = _costs(case)
            for route in Route:
                ratios[route].append(costs[route.value].cpu / (costs["compile"].cpu + costs["link"].cpu))
            rows.append([case.pair.name, *(f"{cost.cpu:.2f}" for cost in costs.values()),
                         *(f"{ratios[route][-1]:.2f}" for route in Route)])
    if rows:
        rows.append([f"*geometric mean, at most {LIMIT}*", "", "", "", "",
                     *(against(statistics.geometric_mean(ratios[route]), LIMIT) for route in Route)])
    yield Table("rebuild", "CPU seconds from a new profile to a new binary, with cold caches",
                ["C++ program", "Stock compile", "Stock link", *(route.value for route in Route),
                 *(f"Ratio: {route.name.lower()}" for route in Route)], rows)
