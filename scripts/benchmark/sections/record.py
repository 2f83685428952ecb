"""`profmend record` without branch hardware: what it costs, and how near it comes to an exact profile."""
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .. import build
from ..builds import stock
from ..case import Case
from ..groups import label
from ..lab import Lab
from ..process import Cost, Word
from ..selection import Selection
from ..tables import Table

NATIVE_SECONDS = 10
DEFAULT_PAIRS = ["nlohmann-3.12", "fmt-10", "libiberty"]


@dataclass(frozen=True)
class Recording:
    profile: Path
    native: Cost
    recorded: Cost  # Of the whole command, making the profile included.


def _record(case: Case) -> Recording:
    """Repeats the training input, whose last argument counts rounds, for NATIVE_SECONDS."""
    lab, program = case.lab, case.new
    binary = build.link_stock(lab, case.new_objects).path

    def native(arguments: list[Word]) -> Cost:
        return lab.timed("native", [binary, arguments, lab.timing_round], lambda _: lab.run(binary, *arguments))[1].cost

    *inputs, rounds = program.long_training
    trial_rounds = max(1, int(str(rounds)) // 10)
    arguments = [*inputs, str(round(trial_rounds * NATIVE_SECONDS / native([*inputs, str(trial_rounds)]).cpu))]
    folder, outcome = lab.timed(
        "record", [lab.profmend_version, binary, arguments, lab.timing_round],
        lambda folder: lab.run(lab.profmend, "record", "--sampler=software", "-o", folder / "recorded.prof", "--",
                               binary, *arguments))
    return Recording(folder / "recorded.prof", native(arguments), outcome.cost)


def _row(case: Case) -> list[str]:
    recording = _record(case)
    none, exact, recorded = (stock(case, profile).instructions() for profile in (None, case.fresh, recording.profile))
    kept = (none - recorded) / (none - exact)
    return [label(case), f"{recording.native.cpu:.1f} s", f"{recording.recorded.cpu / recording.native.cpu:.2f}",
            f"{recording.recorded.wall / recording.native.wall:.2f}", f"{case.flow_error(recording.profile):.3f}",
            f"{exact / none:.3f}", f"{recorded / none:.3f}", f"{kept:.0%}"]


def run(lab: Lab, selection: Selection) -> Iterator[Table]:
    cases = [Case(lab, pair) for pair in selection.pairs() if selection.pair_names or pair.name in DEFAULT_PAIRS]
    yield Table("record", "Recording in software, against a native run and an exact profile",
                ["Program", "Native", "CPU time", "Wall time", "Flow error", "Instructions, exact",
                 "Instructions, recorded", "Saving kept"],
                [_row(case) for case in cases])
