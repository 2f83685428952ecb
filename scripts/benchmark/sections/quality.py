"""Real links of every release pair, by stock LLVM and through profmend, and the targets."""
import contextlib
import itertools
import math
import re
import statistics
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from .. import build, execution
from ..build import Kind
from ..builds import BUILDS, Built
from ..case import Case
from ..groups import groups, label
from ..lab import Lab
from ..selection import Selection, choose
from ..tables import Table, against, number
from ..targets import TARGETS, Figures, Target

LINE_BUILDS = ["none", "fresh", "off", "stock", "alone", "shapes"]
SUMMARY_BUILDS = ["stock", "shapes", "fresh"]
LOST_BANDS = [0, 0.01, 0.03, 0.1, math.inf]


@dataclass(frozen=True)
class Measure:
    title: str
    take: Callable[[Mapping[str, Built]], Mapping[str, float | None]]
    unit: tuple[str, float] | None = None  # If set, the build without a profile is shown in it, and the rest as ratios.


def _each(figure: Callable[[Built], float | None]) -> Callable[[Mapping[str, Built]], dict[str, float | None]]:
    return lambda builds: {name: figure(built) for name, built in builds.items()}


def _run_times(builds: Mapping[str, Built]) -> dict[str, float]:
    case = builds["none"].case
    return dict(zip(builds, execution.run_times(case.lab, [built.binary.path for built in builds.values()],
                                                case.new.trial)))


def _shapes_size(builds: Mapping[str, Built]) -> dict[str, float]:
    case = builds["none"].case
    binary = build.link_mended(case.lab, case.new_objects).path
    return {"none": build.section_size(case.lab, binary, ".debug.profmend") / binary.stat().st_size}


def _reported_lost(built: Built) -> float | None:
    said = re.search(r"([\d.]+)% lost", built.binary.link.messages)
    return float(said[1]) / 100 if said else None


MEASURES = {
    "flow": Measure("Flow error", _each(Built.flow_error)),
    "calls": Measure("Call-edge error", _each(Built.call_error)),
    "instructions": Measure("Executed instructions", _each(Built.instructions), ("M", 1e6)),
    "text": Measure("Size of .text", _each(Built.text_size), ("KiB", 1024)),
    "run-time": Measure("CPU time of a run", _run_times, ("ms", 1e-3)),
    "link-time": Measure("CPU time of the link", _each(lambda built: built.binary.link.cost.cpu), ("ms", 1e-3)),
    "shapes-size": Measure("Stored shapes, as a share of the binary with line tables", _shapes_size),
    "lost": Measure("Share of the samples that the link reports as lost", _each(_reported_lost)),
}


def _figures(case: Case, names: Sequence[str], measures: Sequence[str]) -> Figures:
    builds = dict(zip(names, case.lab.each(lambda name: BUILDS[name](case), names)))
    for built in builds.values():
        built.require_right_output()
    return {(measure, name): value for measure in measures
            for name, value in MEASURES[measure].take(builds).items() if value is not None}


def _results(lab: Lab, cases: Sequence[Case], names: Sequence[str], measures: Sequence[str]) -> dict[Case, Figures]:
    """Run times are taken last, while nothing else runs."""
    lab.each(lambda case: _figures(case, names, [measure for measure in measures if measure != "run-time"]), cases)
    return {case: _figures(case, names, measures) for case in cases}


def _table(suffix: str, key: str, names: Sequence[str], results: Mapping[Case, Figures]) -> Table:
    measure = MEASURES[key]
    shown = [name for name in names if any((key, name) in figures for figures in results.values())]

    def cell(members: Sequence[Case], name: str) -> str:
        pairs = [results[case] for case in members]
        if any((key, name) not in pair for pair in pairs):
            return ""
        if not measure.unit:
            return number(statistics.fmean(pair[key, name] for pair in pairs))
        if name == "none":
            return f"{statistics.geometric_mean(pair[key, name] for pair in pairs) / measure.unit[1]:.0f} " + \
                measure.unit[0]
        return number(statistics.geometric_mean(pair[key, name] / pair[key, "none"] for pair in pairs))

    rows = {label(case): [case] for case in results}
    rows |= {f"*{group}*": members for group, members in groups(list(results)).items()}
    return Table(f"{key}-{suffix}", f"{measure.title} ({suffix})", ["Pair", *shown],
                 [[title, *(cell(members, name) for name in shown)] for title, members in rows.items()])


def _targets(suffix: str, kind: Kind, results: Mapping[Case, Figures]) -> Table:
    members = groups(list(results))

    def cells(target: Target) -> list[str]:
        try:
            return [against(target.figure([results[case] for case in group]), target.limit, ".3f")
                    for group in members.values()]
        except KeyError:
            return []

    return Table(f"targets-{suffix}", f"Targets ({suffix})", ["Figure", "At most", *members],
                 [[target.text, f"{target.limit:g}", *row] for target in TARGETS[kind] if (row := cells(target))])


def _tracking(suffix: str, results: Mapping[Case, Figures]) -> Table:
    """Whether the share that a link reports tells the user how wrong the mended profile is."""
    points = [(figures["lost", name], figures["flow", name]) for figures in results.values()
              for name in ("alone", "shapes") if ("lost", name) in figures]
    rows = []
    for low, high in itertools.pairwise(LOST_BANDS):
        if errors := [error for lost, error in points if low <= lost < high]:
            rows.append([f"{low:.0%} to {min(high, 1):.0%}", str(len(errors)),
                         *map(number, (min(errors), statistics.fmean(errors), max(errors)))])
    title = f"Flow error by the share reported as lost ({suffix})"
    with contextlib.suppress(statistics.StatisticsError):
        title += f"; correlation {statistics.correlation([x for x, _ in points], [y for _, y in points]):.2f}"
    return Table(f"tracking-{suffix}", title, ["Reported as lost", "Links", "Least error", "Mean", "Most"], rows)


def _summary(suffix: str, results: Mapping[Case, Figures]) -> Table:
    def row(title: str, members: Sequence[Case]) -> list[str]:
        pairs = [results[case] for case in members]

        def ratio(key: str, name: str, base: str) -> str:
            return number(statistics.geometric_mean(pair[key, name] / pair[key, base] for pair in pairs))

        return [title, *(number(statistics.fmean(pair["flow", name] for pair in pairs)) for name in SUMMARY_BUILDS[:2]),
                *(ratio("instructions", name, "none") for name in SUMMARY_BUILDS), ratio("text", "shapes", "fresh")]

    return Table(f"summary-{suffix}", "Instructions are relative to the build without a profile. (R) marks mass "
                 "renames, and (H) a pair held out from tuning.",
                 ["Library", "Flow error: stock", "profmend", "Instructions: stock", "profmend", "stock, fresh",
                  ".text, profmend to fresh"],
                 [*(row(f"{label(case)}, {case.pair.old} to {case.pair.new}", [case]) for case in results),
                  row("*mean*", list(results))])


def run(lab: Lab, selection: Selection) -> Iterator[Table]:
    measures = choose("measure", selection.measure_names, list(MEASURES))
    for kind in selection.kinds:
        asked = choose("build", selection.build_names, list(BUILDS), LINE_BUILDS if kind is Kind.LINES else None)
        names = [name for name in BUILDS if name in ("none", *asked)]
        results = _results(lab, selection.cases(lab, kind), names, measures)
        suffix = selection.suffix(kind)
        yield from (_table(suffix, key, names, results) for key in measures)
        if {"lost", "flow"} <= set(measures):
            yield _tracking(suffix, results)
        if {"flow", "instructions", "text"} <= set(measures) and set(SUMMARY_BUILDS) <= set(names):
            yield _summary(suffix, results)
        yield _targets(suffix, kind, results)
