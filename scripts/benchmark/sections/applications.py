"""Whole applications, by default GCC's cc1: what a stale profile costs to build with, and what it gains."""
import shutil
import statistics
from collections.abc import Iterator
from pathlib import Path

from .. import application, build, linked
from ..application import Application, Edit
from ..lab import Lab
from ..linked import CACHE, Build
from ..process import Cost
from ..selection import Selection, choose
from ..tables import Table, number
from ..timing import MEGABYTE, Trial, race

TITLES = {"none": "No profile", "stock": "Stock, stale", "fresh": "Stock, fresh", "shapes": "profmend, stale"}


def _build(lab: Lab, program: Application, name: str) -> Build:
    commands = program.commands(lab, program.new)
    if name == "none":
        return linked.link(lab, application.compile_all(lab, commands), [])
    profiled = _build(lab, program, "none").binary if name == "fresh" else application.old_binary(lab, program)
    profiles = application.record(lab, profiled, program.training)
    if name == "shapes":
        return linked.link_mended(lab, application.compile_all(lab, commands), profiles.profmend)
    return linked.link(lab, application.compile_all(lab, commands, profiles.stock),
                       build.stock_link_flags(profiles.stock), [profiles.stock])


def _relinks(lab: Lab, builds: dict[str, Build], edit: Edit) -> list[str]:
    def trial(before: Build) -> Trial:
        after = application.compile_edit(lab, before.compiled, edit)

        def relink(folder: Path) -> Cost:
            shutil.copytree(before.folder / CACHE, folder / CACHE)
            return after.cost + lab.run(*after.link_command(before.flags), folder=folder).cost
        return relink

    costs = race(lab, [[each.binary for each in builds.values()], edit],
                 {name: trial(each) for name, each in builds.items()}, runs=1)
    return [f"`{edit.function}`, {edit.name}", *(f"{value:.1f}" for cost in costs.values()
                                                 for value in (cost.wall, cost.cpu))]


def _figures(lab: Lab, program: Application, builds: dict[str, Build]) -> dict[str, list[float]]:
    """For each build, the columns of the application's table."""
    for workload in (program.trial, program.unseen):
        linked.require_same_output(lab, list(builds.values()), workload)
    counts = [lab.each(lambda each: linked.instructions(lab, each.binary, workload), builds.values())
              for workload in (program.trial, program.unseen)]
    times = linked.run_times(lab, builds, program.trial)
    return {name: [*(column[index] / column[0] for column in counts), times[name].cpu / times["none"].cpu,
                   build.section_size(lab, each.binary, ".text") / MEGABYTE,
                   0 if name == "shapes" else each.compiled.cost.cpu, each.link.cpu, each.link.memory / MEGABYTE]
            for index, (name, each) in enumerate(builds.items())}


def run(lab: Lab, selection: Selection) -> Iterator[Table]:
    ratios = {}
    for program in selection.applications:
        known = [name for name in TITLES if name != "fresh" or program.has_fresh_build]
        names = dict.fromkeys(["none", *choose("build", selection.build_names, known)])
        builds = {name: _build(lab, program, name) for name in names}
        figures = _figures(lab, program, builds)
        styles = [".3f", ".3f", ".2f", ".2f", ".0f", ".0f", ".0f"]
        yield Table(program.name, f"{program.name}, {program.old} to {program.new}, "
                    f"{len(builds['none'].compiled.files)} sources. Instructions and run time are relative to the "
                    "build without a profile.",
                    ["Build", "Instructions", "On unseen work", "Run time", ".text MB", "Compile, CPU s",
                     "Link, CPU s", "Link, peak MB"],
                    [[TITLES[name], *map(number, row, styles)] for name, row in figures.items()])
        if "stock" not in builds or "shapes" not in builds:
            continue
        ours, stock = figures["shapes"], figures["stock"]
        ratios[program.name] = [ours[0] / stock[0], ours[1] / stock[1],
                                builds["shapes"].link.cpu / (builds["stock"].compiled.cost + builds["stock"].link).cpu]
        if program.edits:
            yield Table(f"{program.name}-relink", "Seconds to compile one edited file and link again, with caches",
                        ["Edited function", "Stock, wall", "Stock, CPU", "profmend, wall", "profmend, CPU"],
                        [_relinks(lab, {name: builds[name] for name in ("stock", "shapes")}, edit)
                         for edit in program.edits])
    if len(ratios) > 1:
        ratios["*geometric mean*"] = [statistics.geometric_mean(column) for column in zip(*ratios.values())]
    yield Table("applications", "profmend relative to stock LLVM, both with the stale profile",
                ["Application", "Instructions", "On unseen work", "Link to stock's rebuild, CPU"],
                [[name, *map(number, row)] for name, row in ratios.items()])
