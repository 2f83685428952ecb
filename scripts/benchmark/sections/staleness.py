"""Whether the share of samples that profmend reports as matched tells how wrong the mended profile is."""
import json
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .. import build
from ..build import Kind
from ..case import Case
from ..lab import Lab
from ..selection import Selection
from ..tables import Table, number

BANDS = [(99, "99% and over"), (95, "95% to 99%"), (80, "80% to 95%"), (0, "under 80%")]


@dataclass(frozen=True)
class Point:
    matched: float
    flow_error: float


def _point(case: Case, with_shapes: bool) -> Point:
    lab = case.lab
    shapes = build.extract_shapes(lab, case.old_objects.files) if with_shapes else None
    mended, _ = build.mend(lab, case.new_objects, case.stale, shapes)
    words = ["--format=json", f"--profile={case.stale}", *([f"--binary={shapes}"] if shapes else [])]
    report = json.loads(lab.run(lab.profmend, "report", *words, *case.new_objects.files).output)
    return Point(report["matched_percent"], case.flow_error(mended))


def _band_row(title: str, points: Sequence[Point]) -> list[str]:
    errors = [point.flow_error for point in points]
    return [title, str(len(errors)), *(number(summary(errors)) for summary in (min, statistics.median, max))]


def run(lab: Lab, selection: Selection) -> Iterator[Table]:
    cases = selection.cases(lab, Kind.PROBES)
    points = [point for with_shapes in (False, True)
              for point in lab.each(lambda case: _point(case, with_shapes), cases)]
    bands: dict[str, list[Point]] = {title: [] for _, title in BANDS}
    for point in points:
        bands[next(title for least, title in BANDS if point.matched >= least)].append(point)
    lost = [100 - point.matched for point in points]
    errors = [point.flow_error for point in points]
    correlation = f" (correlation with the share lost: {statistics.correlation(lost, errors):.2f})" \
        if len(set(lost)) > 1 and len(set(errors)) > 1 else ""
    yield Table("staleness", f"Flow error by the share reported as matched, with and without old shapes{correlation}",
                ["Matched", "Cases", "Least", "Median", "Most"],
                [_band_row(title, members) for title, members in bands.items() if members])
