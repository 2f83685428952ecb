"""Exact counts beside LLVM's instrumented PGO, both fresh, on whole applications."""
from collections.abc import Iterator
from pathlib import Path

from .. import application, build, linked
from ..application import Application
from ..lab import Lab
from ..linked import Build
from ..selection import Selection
from ..tables import Table
from ..timing import MEGABYTE

GENERATE = ["-fprofile-generate"]


def _instrumented(lab: Lab, program: Application) -> tuple[Build, Build]:
    """The build that counts, and the one that uses its profile."""
    commands = program.commands(lab, program.new)
    counting = linked.link(lab, application.compile_all(lab, commands, flags=GENERATE), GENERATE, GENERATE)

    def train(path: Path) -> None:
        raw = path.with_name("raw")
        program.training.run(lab, [counting.binary], ["env", f"LLVM_PROFILE_FILE={raw}/%m.profraw"])
        lab.run("llvm-profdata", "merge", raw, "-o", path)

    profile = lab.store.file("instrumented", "app.profdata", [counting.binary, program.training.script], train)
    return counting, linked.link(lab, application.compile_all(lab, commands, flags=[f"-fprofile-use={profile}"]), [])


def _counted(lab: Lab, program: Application, plain: Build) -> tuple[Build, Build]:
    counting, profile = linked.count(lab, plain.compiled, program.training)
    return counting, linked.link_mended(lab, plain.compiled, profile)


def _table(lab: Lab, program: Application) -> Table:
    plain = linked.link(lab, application.compile_all(lab, program.commands(lab, program.new)), [])
    ways = {"Instrumented PGO": _instrumented(lab, program), "profmend": _counted(lab, program, plain)}
    linked.require_same_output(lab, [plain, *(each for pair in ways.values() for each in pair)], program.trial)
    times = linked.run_times(lab, {"none": plain, **{name: pair[0] for name, pair in ways.items()}}, program.trial)

    def row(name: str) -> list[str]:
        counting, optimised = ways[name]
        base, while_counting, after = (linked.instructions(lab, each.binary, program.trial)
                                       for each in (plain, counting, optimised))
        cpu = sum(each.link.cpu + (0 if each.compiled is plain.compiled else each.compiled.cost.cpu)
                  for each in ways[name])
        return [name, f"{while_counting / base:.2f}", f"{times[name].cpu / times['none'].cpu:.2f}",
                f"{after / base:.3f}", f"{build.section_size(lab, optimised.binary, '.text') / MEGABYTE:.2f}",
                f"{cpu:.0f}"]

    return Table(f"{program.name}-counts", f"{program.name} {program.new}, relative to the build without a profile",
                 ["Profile", "Counting: instructions", "Run time", "Optimised: instructions", ".text MB",
                  "Both builds, CPU s"], lab.each(row, ways))


def run(lab: Lab, selection: Selection) -> Iterator[Table]:
    return (_table(lab, program) for program in selection.applications)
