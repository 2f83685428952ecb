"""The groups of pairs over which figures are summed up."""
import statistics
from collections.abc import Iterable, Sequence

from .case import Case


def groups(cases: Sequence[Case]) -> dict[str, list[Case]]:
    """Those that are not empty."""
    every = {
        "names kept": [case for case in cases if not case.has_mass_renames],
        "mass renames": [case for case in cases if case.has_mass_renames],
        "tuned on": [case for case in cases if not case.pair.held_out],
        "held out": [case for case in cases if case.pair.held_out],
    }
    return {name: members for name, members in every.items() if members}


def label(case: Case) -> str:
    return case.pair.name + (" (R)" if case.has_mass_renames else "") + (" (H)" if case.pair.held_out else "")


def mean_ratio(fractions: Iterable[tuple[float, float]]) -> float | None:
    """The arithmetic mean of the ratios. A pair on which the baseline has no error has no ratio."""
    ratios = [numerator / denominator for numerator, denominator in fractions if denominator > 1e-9]
    return statistics.fmean(ratios) if ratios else None
