"""Groups cases into series along one axis, and takes the ratios within them."""

from collections.abc import Collection, Container, Iterable, Sequence
from itertools import pairwise

from .intervals import Estimate, median_ratio
from .records import Case, Value

Facets = dict[str, Value]
Key = frozenset[tuple[str, Value]]


def facets(case: Case) -> Facets:
    """Everything that tells one case from another."""
    return {
        **case.parameters,
        "system": case.system,
        "workload": case.workload,
        "backend": case.backend_label,
        "variant": case.variant,
        "scaling": case.scaling,
        "ranks": case.ranks,
    }


def without(member: Facets, names: Container[str | None]) -> Facets:
    return {name: value for name, value in member.items() if name not in names}


def key_without(case: Case, *names: str | None) -> Key:
    return frozenset(without(facets(case), names).items())


def shared_facets(members: Sequence[Facets]) -> Facets:
    return {
        name: value
        for name, value in (members[0] if members else {}).items()
        if all(other.get(name) == value for other in members)
    }


def facet_name(case: Case, axis: str) -> str | None:
    return case.size_axis if axis == "size" else axis


def position(case: Case, axis: str) -> int | None:
    """Where a case lies on the axis `size`, `ranks` or `threads`."""
    if axis == "size":
        return case.size
    value = case.ranks if axis == "ranks" else case.parameters.get(axis)
    return value if isinstance(value, int) else None


def _members(cases: Iterable[Case], axis: str) -> list[dict[int, list[Case]]]:
    groups: dict[Key, dict[int, list[Case]]] = {}
    for case in cases:
        place = position(case, axis)
        if case.measurement and place is not None:
            group = groups.setdefault(key_without(case, facet_name(case, axis)), {})
            group.setdefault(place, []).append(case)
    return [dict(sorted(group.items())) for group in groups.values()]


def series_along(cases: Iterable[Case], axis: str) -> list[dict[int, Case]]:
    """The measured cases that differ only on `axis`, by their position on it, in rising order."""
    return [
        {place: repeats[0] for place, repeats in group.items()} for group in _members(cases, axis)
    ]


def speedup(case: Case, baseline: Case) -> Estimate:
    """The ratio of the throughputs, or of the times where no work is stated."""
    if case is baseline:
        return Estimate(1.0)
    times = median_ratio(baseline.measured.samples, case.measured.samples)
    work = baseline.measured.work
    return times.scaled(case.measured.work / work if work else 1)


def derive_ratios(cases: Collection[Case]) -> None:
    """Fills in each case's `ratios`, as docs/result-format.md defines them."""
    for group in _members(cases, "ranks"):
        baseline = group[min(group)][0]
        for ranks, repeats in group.items():
            for case in repeats:
                gain = speedup(case, baseline)
                case.ratios.speedup = gain
                case.ratios.efficiency = gain.scaled(baseline.ranks / ranks)
                case.ratios.baseline_ranks = baseline.ranks
    for group in _members(cases, "size"):
        for (previous_size, smaller), (_, repeats) in pairwise(group.items()):
            previous = smaller[0].measured
            for case in repeats:
                case.ratios.size_ratio = median_ratio(case.measured.samples, previous.samples)
                case.ratios.previous_size = previous_size
                if previous.work:
                    case.ratios.size_ratio_ideal = case.measured.work / previous.work
