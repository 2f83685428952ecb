"""Times commands side by side, for the sections about speed."""
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any

from .lab import Lab
from .process import Cost, Word

# Does some work in an empty folder, and returns what the part that counts cost.
Trial = Callable[[Path], Cost]

MEGABYTE = 10**6


def cost_of(lab: Lab, command: Sequence[Word], folder: Path) -> Cost:
    """GNU time stands in between, since a child of this process would start with our peak memory as its own."""
    with tempfile.NamedTemporaryFile("r") as peak:
        cost = lab.run("time", "--format=%M", f"--output={peak.name}", *command, folder=folder).cost
        return replace(cost, memory=int(peak.read()) * 1024)


def command_trial(lab: Lab, *command: Word) -> Trial:
    return lambda folder: cost_of(lab, command, folder)


def race(lab: Lab, ingredients: Sequence[object], trials: Mapping[str, Trial], runs: int = 3) -> dict[str, Cost]:
    """Each trial's least times. They take turns, one at a time, so that a slow spell of the machine hits them all."""
    def once(trial: Trial) -> Cost:
        with tempfile.TemporaryDirectory(dir=lab.store.root) as folder:
            return trial(Path(folder))

    def measure() -> list[list[Any]]:
        rounds = [[astuple(once(trial)) for trial in trials.values()] for _ in range(runs)]
        return [[min(values) for values in zip(*costs)] for costs in zip(*rounds)]

    key = [lab.llvm_version, lab.profmend_version, lab.timing_round, list(trials), ingredients]
    return {name: Cost(*cost) for name, cost in zip(trials, lab.store.value("race", key, measure))}


def cost_cells(cost: Cost) -> list[str]:
    return [f"{cost.wall:.2f}", f"{cost.cpu:.2f}", f"{cost.memory / MEGABYTE:.0f}"]


COST_HEADER = ["Wall s", "CPU s", "Peak MB"]
