"""Draws a RowChart."""

from typing import Any

from matplotlib.patches import Patch

from ..labels import quantity, significant
from .canvas import COLUMN_INCHES, NEUTRAL, Canvas, colour, marker, set_value_axis, wrapped
from .content import OTHER, Axis, Entry, RowChart

_ROW_INCHES = 0.135
_LABEL_CHARACTERS = 32
#: A part that is never a larger share than this cannot be seen, and stays out of the legend.
_SLIVER = 0.003
# Light and dark alternate, so that neighbours differ in grey too.
_FILLS = ["#0072B2", "#F0E442", "#D55E00", "#56B4E9", "#009E73", "#E69F00", "#CC79A7", "#DDDDDD"]
_HATCHES = ["", "/////", "", ".....", "\\\\\\\\\\", "xxxxx", "|||||", ""]


def _label(entry: Entry) -> str:
    return wrapped(entry.label, _LABEL_CHARACTERS) + (" †" if entry.flags else "")


def _arrange(chart: RowChart) -> tuple[list[float], dict[float, str], float]:
    """The entries' places, the headings by their places, and the height, all in rows."""
    places, headings, height, heading = [], {}, 0.0, ""
    for entry in chart.entries:
        if entry.heading != heading:
            heading = entry.heading
            text = wrapped(heading, 64)
            lines = text.count("\n") + 1
            headings[height + 0.15 + lines / 2] = text
            height += 0.15 + lines
        lines = _label(entry).count("\n") + 1
        places.append(height + lines / 2)
        height += lines
    return places, headings, height


def _annotation(entry: Entry, axis: Axis) -> str:
    value = entry.total.value
    if axis.unit == "%":
        text = f"{value:.0%}" if value >= 0.1 else f"{value * 100:.2g}%"
    else:
        text = quantity(value, axis.unit) if axis.unit else f"{significant(value)}×"
    return f"{text} ({entry.remark})" if entry.remark else text


def _draw_stacks(
    axes: Any, places: list[float], stacks: list[dict[str, float]], names: list[str]
) -> dict[str, Any]:
    starts = [0.0] * len(stacks)
    handles = {}
    for name, fill, hatch in zip(names, _FILLS, _HATCHES, strict=False):
        if name == OTHER:
            fill, hatch = _FILLS[-1], _HATCHES[-1]
        look: dict[str, Any] = {"facecolor": fill, "hatch": hatch, "edgecolor": "black", "lw": 0.3}
        rows = [row for row, stack in enumerate(stacks) if stack.get(name)]
        widths = [stacks[row][name] for row in rows]
        axes.barh(
            [places[row] for row in rows], widths, 0.75, [starts[row] for row in rows], **look
        )
        for row, width in zip(rows, widths, strict=True):
            starts[row] += width
        if any(stacks[row][name] > _SLIVER * sum(stacks[row].values()) for row in rows):
            handles[name] = Patch(**look)
    return handles


def _draw_totals(axes: Any, chart: RowChart, places: list[float]) -> None:
    reaches = [1e-300]
    for entry, place in zip(chart.entries, places, strict=True):
        value, interval = entry.total
        tint = colour(entry.style)
        if chart.axis.is_log:
            axes.axhline(place, color="#e2e2e2", linewidth=0.5, zorder=0)
            fill = "white" if entry.flags else tint
            axes.plot(value, place, marker(entry.style), color=tint, markerfacecolor=fill, zorder=3)
        elif not entry.parts:
            axes.barh(place, value, 0.7, color=tint)
        if interval:
            axes.plot(
                interval, [place] * 2, "|-", color="black", linewidth=0.6, markersize=3, mew=0.6
            )
        reach = max(value, *(interval or ()), sum(entry.parts.values()))
        reaches += [value, *(interval or ()), reach]
        axes.annotate(
            _annotation(entry, chart.axis),
            (reach, place),
            (4, -0.5),
            textcoords="offset points",
            va="center",
            size=7,
            bbox={"facecolor": "white", "linewidth": 0, "pad": 0.4},
        )
    if chart.limit:
        axes.axvline(chart.limit, color=NEUTRAL, linestyle=(0, (4, 2)), linewidth=0.7)
    longest = max(len(_annotation(entry, chart.axis)) for entry in chart.entries)
    labels = max(len(line) for entry in chart.entries for line in _label(entry).split("\n"))
    width = (COLUMN_INCHES - 0.15 - 0.05 * labels) * (0.55 if chart.part_names() else 1)
    room = min(0.55, 0.045 * longest / width)
    if chart.axis.unit == "%":
        # The limit's line needs no room for a label.
        reaches.append((1 - room) * (chart.limit or 0))
    set_value_axis(axes, "x", chart.axis, reaches[1:], room, width)


def draw_rows(chart: RowChart) -> Canvas:
    places, headings, height = _arrange(chart)
    canvas = Canvas(0.42 + _ROW_INCHES * (height + 0.4))
    names = chart.part_names()
    handles: dict[str, Any] = {}
    if names:
        axes, shares = canvas.figure.subplots(1, 2, width_ratios=[1.25, 1])
        handles = _draw_stacks(axes, places, [entry.parts for entry in chart.entries], names)
        _draw_stacks(shares, places, [entry.shares() for entry in chart.entries], names)
        shares.set(xlim=(0, 1), xlabel="Share (%)", yticks=[], ylim=(height + 0.2, -0.2))
        shares.set_xticks([0, 0.25, 0.5, 0.75, 1], ["0", "25", "50", "75", "100"])
        shares.spines["left"].set_visible(False)
    else:
        axes = canvas.figure.subplots()
    _draw_totals(axes, chart, places)
    axes.set_yticks(places, [_label(entry) for entry in chart.entries], size=7.5)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.set_ylim(height + 0.2, -0.2)
    flags = ", ".join(sorted(chart.flags()))
    canvas.lay_out(handles, flags and f"† {flags}")
    for place, text in headings.items():
        position = axes.transData.transform((1, place))[1] / canvas.figure.bbox.height
        backing = {"facecolor": "white", "linewidth": 0, "pad": 0.6}
        canvas.figure.text(0.01, position, text, size=7.5, weight="bold", va="center", bbox=backing)
    return canvas
