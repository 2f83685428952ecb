"""Generated edits whose truth is known: how many samples are placed, and how many of those rightly.

The edits keep how often all surviving code runs. So a match is right when both of its ends ran equally often,
which builds without optimisation show exactly. The profile that is mended comes from an optimised build.
"""
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .. import build, edits, execution, flows, packages
from ..build import Kind
from ..case import training_profile
from ..lab import Lab
from ..program import Program
from ..selection import Selection
from ..tables import Table, number, verdict

SEEDS = range(1, 7)
BANDS = [(0.9, 1.0), (0.7, 0.9), (0.0, 0.7)]
LEAST_ACCEPTED = 0.90
LEAST_RIGHT = 0.98


@dataclass(frozen=True)
class Match:
    """One location of the old profile in a function that was edited."""
    samples: int
    confidence: float | None  # None where it was not placed.
    is_right: bool


def _true_counts(lab: Lab, program: Program) -> dict[tuple[str, str], int]:
    objects = build.compile_sources(lab, program, Kind.PROBES, ["-O0"])
    profile = execution.exact_profile(lab, build.link_stock(lab, objects).path, [])
    return {(name, place): int(count) for name, text in flows.records(lab, profile).items()
            for place, count in re.findall(r"^ (\d+): (\d+)", text, re.MULTILINE)}


def matches(lab: Lab, seed: int, has_shapes: bool) -> Iterator[Match]:
    old, new = (Program(packages.source_tree(lab, [("app.c", text)]), ("app.c",), (), (), ())
                for text in edits.versions(seed))
    old_truth, new_truth = _true_counts(lab, old), _true_counts(lab, new)
    shapes = build.extract_shapes(lab, build.compile_thin(lab, old, Kind.PROBES).files)
    report = json.loads(lab.run(
        lab.profmend, "report", "--format=json", "--profile", training_profile(lab, old, Kind.PROBES),
        *([f"--binary={shapes}"] if has_shapes else []), *build.compile_thin(lab, new, Kind.PROBES).files).output)
    for function in report["functions"]:
        for row in function.get("alignment", []) if function["status"] != "fresh" else []:
            if row.get("count") and "new" in row:
                ends = [(row[side].get("function", function[side]["symbol"]), row[side]["location"])
                        for side in ("old", "new")]
                yield Match(row["count"], row["confidence"], old_truth.get(ends[0]) == new_truth.get(ends[1]))
            elif row.get("count"):
                yield Match(row["count"], None, False)


def accepted_share(found: Sequence[Match]) -> float:
    return sum(match.samples for match in found if match.confidence) / sum(match.samples for match in found)


def right_share(found: Sequence[Match], low: float = 0, high: float = 1) -> float | None:
    """Among the matches whose confidence is above `low` and at most `high`."""
    band = [match for match in found if match.confidence and low < match.confidence <= high]
    total = sum(match.samples for match in band)
    return sum(match.samples for match in band if match.is_right) / total if total else None


def _row(label: str, found: Sequence[Match]) -> list[str]:
    accepted, right = accepted_share(found), right_share(found) or 0
    return [label, f"{accepted:.1%} {verdict(accepted >= LEAST_ACCEPTED)}",
            f"{right:.1%} {verdict(right >= LEAST_RIGHT)}",
            *(number(right_share(found, *band), ".1%") for band in BANDS)]


def run(lab: Lab, _: Selection) -> Iterator[Table]:
    yield Table("edits", "Samples of edited functions: placed, and of those placed rightly, by confidence",
                ["Given", "Accepted", "Right", *(f"{low} to {high}" for low, high in BANDS)],
                [_row(label, [match for seed in SEEDS for match in matches(lab, seed, has_shapes)])
                 for label, has_shapes in (("old shapes", True), ("the profile alone", False))])
