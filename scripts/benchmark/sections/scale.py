"""Mending generated programs of 200 and 2,000 modules, with 30% of the functions renamed."""
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from .. import build, flows, generated
from ..build import Kind
from ..lab import Lab
from ..process import Cost
from ..selection import Selection
from ..tables import Table
from ..timing import COST_HEADER, Trial, command_trial, cost_cells, cost_of, race

STOCK_SAMPLE = 10


def _costs(lab: Lab, used: int) -> dict[str, Cost]:
    program = generated.many_modules(lab, *generated.HUGE, used)
    old, new = (build.compile_thin(lab, release, Kind.PROBES, flags=generated.UNOPTIMISED)
                for release in (program.old, program.new))
    profile = flows.as_extbinary(lab, program.profile)
    shapes = build.extract_shapes(lab, old.files)

    def mend(folder: Path, given: Path, *options: str) -> Cost:
        return cost_of(lab, [lab.profmend, "mend", f"--profile={given}", "--cache=scans", *options, "-o", "mended.prof",
                             *new.files], folder)

    # A profile of another program fills the cache with scans, and with nothing else that the trials could use.
    other = generated.long_function(lab, 1).profile
    scanned = lab.store.folder("scans", [lab.profmend_version, new.files], lambda folder: mend(folder, other))

    def from_scans(*options: str) -> Trial:
        def trial(folder: Path) -> Cost:
            shutil.copytree(scanned / "scans", folder / "scans")
            return mend(folder, profile, *options)
        return trial

    sample = flows.unoptimised_modules(
        lab, replace(program.new, sources=program.new.sources[::used // STOCK_SAMPLE]), Kind.PROBES)
    loads = [command_trial(lab, *flows.loader_command(module, Kind.PROBES, profile, salvage=True), "-disable-output")
             for module in sample]

    def stock(folder: Path) -> Cost:
        cost = sum((load(folder) for load in loads), Cost())
        return Cost(cost.wall * used / len(loads) / lab.jobs, cost.cpu * used / len(loads), cost.memory)

    return race(lab, [new.files, profile], {
        "mend": from_scans(),
        "mend with old shapes": from_scans(f"--binary={shapes}"),
        "scan and mend": lambda folder: mend(folder, profile),
        f"stock loader, scaled up from {STOCK_SAMPLE} modules": stock,
    }, runs=1)


def run(lab: Lab, _selection: Selection) -> Iterator[Table]:
    modules, module_size = generated.HUGE
    small, large = _costs(lab, modules // 10), _costs(lab, modules)
    yield Table("scale", f"{modules:,} modules, {modules * module_size:,} functions, 30% of them renamed",
                ["Work", *COST_HEADER, "CPU time, to that of a tenth of the program"],
                [[name, *cost_cells(cost), f"{cost.cpu / small[name].cpu:.1f}"] for name, cost in large.items()])
