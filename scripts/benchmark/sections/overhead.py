"""The share of an uncached link that is profmend's work.

LLVM's backends would drown it in noise, so it is timed with them served from the ThinLTO cache and profmend's own
cache empty, less a stock link served in the same way. That counts all of the stage, LLVM's passes in apply too.
"""
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .. import build
from ..build import Kind, Objects
from ..case import Case
from ..lab import Lab
from ..routes import Route
from ..selection import Selection
from ..tables import Table, against
from ..timing import command_trial, race

DEFAULT_PAIRS = ["nlohmann-3.12", "boost-json", "libiberty"]
LIMITS = {True: 0.10, False: 0.05}  # With a profile, and without.


def _seconds(case: Case, objects: Objects, route: Route) -> Iterator[tuple[bool, float, float]]:
    """With a profile and without: the CPU time of the whole link, and of profmend's part."""
    lab = case.lab
    options: dict[bool, list[str]] = {True: [f"profile={case.stale}", f"binary={case.old_shapes}"], False: []}
    with tempfile.TemporaryDirectory(dir=lab.store.root) as scratch:
        trials = {"stock": command_trial(lab, *route.stock_link(objects, None, Path(scratch, "stock")))}
        for has_profile, given in options.items():
            trials[str(has_profile)] = command_trial(
                lab, *route.mended_link(lab, objects, [*given, "cache=empty"], Path(scratch, str(has_profile))))
        # Only the first run of each fills the ThinLTO cache.
        key = [objects.files, case.stale, route.value]
        cold = race(lab, [key, "cold"], trials, runs=1)
        warm = race(lab, [key, "warm"], trials, runs=4)
    for has_profile in options:
        yield has_profile, cold[str(has_profile)].cpu, warm[str(has_profile)].cpu - warm["stock"].cpu


def run(lab: Lab, selection: Selection) -> Iterator[Table]:
    rows = []
    for case in selection.cases(lab, Kind.PROBES):
        if not selection.pair_names and case.pair.name not in DEFAULT_PAIRS:
            continue
        full_debug = build.compile_thin(lab, case.new, case.kind, flags=["-g"])
        for route, objects in [*((route, case.new_objects) for route in Route), (Route.WRAPPER, full_debug)]:
            row = [case.pair.name + " with -g" * (objects is full_debug), route.value]
            for has_profile, whole, own in _seconds(case, objects, route):
                share = f"{own / whole:.1%}" if objects is full_debug else \
                    against(own / whole, LIMITS[has_profile], ".1%")
                row += [f"{own:.2f} of {whole:.2f}", share]
            rows.append(row)
    yield Table("overhead", "profmend's work in an uncached link, in CPU seconds",
                ["Program", "Route", "With a profile", "Share (at most 10%)", "Without", "Share (at most 5%)"], rows)
