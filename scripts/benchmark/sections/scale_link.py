"""Whole links of 200 and 2,000 generated modules, to show how the time for a module grows with the program."""
from collections.abc import Iterator

from .. import build, generated
from ..build import Kind
from ..lab import Lab
from ..routes import Route
from ..selection import Selection
from ..tables import Table
from ..timing import MEGABYTE, command_trial, race

MODULES, MODULE_SIZE = generated.HUGE


def _row(lab: Lab, used: int) -> list[str]:
    program = generated.many_modules(lab, MODULES, MODULE_SIZE, used)
    objects = build.compile_thin(lab, program.new, Kind.PROBES, flags=generated.UNOPTIMISED)
    costs = race(lab, [objects.files, program.profile], {
        "plain": command_trial(lab, *Route.WRAPPER.stock_link(objects, None)),
        "mended": command_trial(lab, *Route.WRAPPER.mended_link(lab, objects, [f"profile={program.profile}"])),
    }, runs=1)
    return [f"{used:,}", *(cell for cost in costs.values()
                           for cell in (f"{1000 * cost.cpu / used:.0f}", f"{cost.memory / MEGABYTE:.0f}"))]


def run(lab: Lab, _selection: Selection) -> Iterator[Table]:
    yield Table("scale-link", f"Modules of {MODULE_SIZE} functions, all of them sampled and 30% renamed",
                ["Modules", "No profile, CPU ms a module", "Peak MB", "profmend, CPU ms a module", "Peak MB"],
                [_row(lab, used) for used in (MODULES // 10, MODULES)])
