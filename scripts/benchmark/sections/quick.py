"""Flow and call-edge error of `profmend mend`, without a link: a second or two a pair, for tuning."""
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .. import build, flows
from ..case import Case
from ..groups import groups, label, mean_ratio
from ..lab import Lab
from ..selection import Selection, choose
from ..tables import Table, number

BUILDS = ["alone", "shapes"]


@dataclass(frozen=True)
class Score:
    profile: Path
    said: str
    flow: tuple[float, float]  # Ours, and stock salvage's.
    calls: tuple[float, float]  # Ours, and the stale profile's.


def _score(case: Case, name: str) -> Score:
    shapes = build.extract_shapes(case.lab, case.old_objects.files) if name == "shapes" else None
    profile, outcome = build.mend(case.lab, case.new_objects, case.stale, shapes)
    return Score(profile, outcome.messages.strip(), (case.flow_error(profile), case.flow_error(case.stale, True)),
                 (case.call_error(profile), case.call_error(case.stale)))


def _summary(suffix: str, names: list[str], scores: dict[Case, list[Score]]) -> Table:
    def cell(fraction: tuple[float, float]) -> str:
        return f"{fraction[0]:.3f} {number(mean_ratio([fraction]), '.2f')}x"

    rows = [[label(case), number(case.drift()),
             number(own[0].flow[1]), *(cell(score.flow) for score in own),
             number(own[0].calls[1]), *(cell(score.calls) for score in own)] for case, own in scores.items()]
    for group, members in groups(list(scores)).items():
        columns = list(zip(*(scores[case] for case in members)))
        rows.append([f"mean: {group}", "", "",
                     *(number(mean_ratio(score.flow for score in column), ".2f") + "x" for column in columns), "",
                     *(number(mean_ratio(score.calls for score in column), ".2f") + "x" for column in columns)])
    return Table(f"quick-{suffix}", f"Error, and its ratio to the baseline's ({suffix})",
                 ["Pair", "drift", "flow: stock", *names, "calls: stale", *names], rows)


def _worst_functions(case: Case, name: str, score: Score, count: int) -> Table:
    lab, truth = case.lab, case.edge_flows(case.fresh)
    worst = flows.error_by_function(truth, case.edge_flows(score.profile))[:count]
    stock = {row[0]: row[1] for row in flows.error_by_function(truth, case.edge_flows(case.stale, True))}
    profiles = {"stale": case.stale, "mended": score.profile, "fresh": case.fresh}
    title = "\n".join([f"Worst functions of {case.pair.name} ({case.kind.value}, {name})", score.said,
                       *(f"{role}: {flows.flattened(lab, path)} from {path}" for role, path in profiles.items()),
                       f"old sources: {case.old.root} {' '.join(case.old.flags)}",
                       f"new sources: {case.new.root} {' '.join(case.new.flags)}", ""])
    return Table("worst", title, ["error", "stock's", "true share", "our share", "function"],
                 [[*(number(value, ".4f") for value in (error, stock.get(function), true, ours)), function]
                  for function, error, true, ours in worst])


def run(lab: Lab, selection: Selection) -> Iterator[Table]:
    names = choose("build", selection.build_names, BUILDS)
    for kind in selection.kinds:
        cases = selection.cases(lab, kind, held_out=False)
        scores = dict(zip(cases, lab.each(lambda case: [_score(case, name) for name in names], cases)))
        if selection.worst:
            yield from (_worst_functions(case, names[-1], own[-1], selection.worst) for case, own in scores.items())
        yield _summary(selection.suffix(kind), names, scores)
