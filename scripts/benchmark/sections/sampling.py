"""How far a sampled profile of a whole application is from its exact counts."""
from collections.abc import Iterator

from .. import application, flows, linked
from ..application import Application
from ..build import Kind
from ..lab import Lab
from ..selection import Selection
from ..tables import Table
from ..timing import MEGABYTE


def _row(lab: Lab, program: Application) -> list[str]:
    commands = program.commands(lab, program.new)
    plain = linked.link(lab, application.compile_all(lab, commands), [])
    native = lab.timed("native", [plain.binary, program.training.script, lab.timing_round],
                       lambda _: program.training.run(lab, [plain.binary]))[1]
    folder, recorded = lab.timed(
        "record", [lab.profmend_version, plain.binary, program.training.script, lab.timing_round],
        lambda folder: program.training.run(
            lab, [plain.binary], [lab.profmend, "record", "-o", folder / "app.prof", f"--binary={plain.binary}", "--"]))
    sampled, exact = folder / "app.prof", linked.count(lab, plain.compiled, program.training)[1]
    modules = application.compile_all(lab, commands, flags=["-fno-lto", *flows.UNOPTIMISED]).files
    error = flows.error(*(flows.edge_flows(lab, modules, Kind.PROBES, profile) for profile in (exact, sampled)))
    return [program.name, f"{native.cost.cpu:.1f} s", f"{recorded.cost.cpu / native.cost.cpu:.2f}",
            f"{recorded.cost.memory / MEGABYTE:.0f}", f"{sampled.stat().st_size / MEGABYTE:.1f}", f"{error:.3f}"]


def run(lab: Lab, selection: Selection) -> Iterator[Table]:
    yield Table("sampling", "Recording a whole application in software, against a native run and exact counts",
                ["Application", "Native", "CPU time", "Peak MB", "Profile, MB", "Flow error"],
                [_row(lab, program) for program in selection.applications])
