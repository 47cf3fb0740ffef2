"""Energy for each unit of work, and the state of the GPUs."""

import re
from collections.abc import Iterator

from ..export import telemetry_extremes
from ..intervals import Estimate
from ..labels import distinguish, quantity
from ..records import Case
from .content import Axis, Chart, Entry, RowChart, Table, caveats, make_table
from .selection import Scope, choose, omission, shown_facets

_SOURCES = {"gpu_joules": "GPU", "cpu_joules": "CPU"}
_MOST_CASES = 12


def _metered(scope: Scope) -> list[Case]:
    return [
        case
        for case in scope.cases
        if case.measured.work and any(map(case.measured.energy.get, _SOURCES))
    ]


def _unit(case: Case) -> str:
    # "pair-columns" loses its s; "hashes" and "loss" keep theirs, since guessing could go wrong.
    return "J/" + re.sub(r"(?<=[a-z]{2}[^esu])s$", "", case.measured.work_unit)


def energy_charts(scope: Scope) -> Iterator[Chart]:
    cases = _metered(scope)
    chosen = choose(cases, shown_facets, _MOST_CASES)[:_MOST_CASES]
    if not chosen:
        return
    members = [shown_facets(case) for case in chosen]
    entries = [
        Entry(
            f"{source} energy", label, Estimate(joules / case.measured.work), caveats(case), style
        )
        for style, (name, source) in enumerate(_SOURCES.items())
        for case, label in zip(chosen, distinguish(members), strict=True)
        if (joules := case.measured.energy.get(name))
    ]
    caption = (
        f"{scope.subject(members)}: energy for each unit of work, idle power included. Each "
        f"figure is one reading over a loop of executions, so it has no interval."
        f"{omission(len(chosen), len(cases), 'cases')}"
    )
    yield RowChart("energy", caption, Axis("Energy", _unit(chosen[0]), is_log=True), entries)


def _row(case: Case, label: str) -> dict[str, str]:
    energy, extremes = case.measured.energy, telemetry_extremes(case.measured)
    row = {"Case": label}
    for name, source in _SOURCES.items():
        joules = energy.get(name)
        row[f"{source} energy"] = quantity(joules, "J") if joules else ""
        row[f"{source}, a unit"] = (
            quantity(joules / case.measured.work, _unit(case)) if joules else ""
        )
    for heading, value, unit in (
        ("Mean power", energy.get("gpu_watts"), "W"),
        ("Lowest clock", extremes.get("lowest_sm_clock_mhz"), "MHz"),
        ("Hottest", extremes.get("highest_temperature_celsius"), "°C"),
    ):
        row[heading] = f"{value:.0f} {unit}" if value else ""
    return row | {"Flags": ", ".join(sorted(caveats(case)))}


def energy_tables(scope: Scope) -> list[Table]:
    cases = _metered(scope)
    if not cases:
        return []
    members = [shown_facets(case) for case in cases]
    labels = distinguish(members)
    caption = f"{scope.subject(members)}: energy of one execution and of one unit of work."
    return make_table("energy", caption, map(_row, cases, labels), ["Case", "Flags"])
