"""Short, readable names for quantities, values and series."""

import math
import zlib
from collections import Counter
from collections.abc import Sequence

from .records import Value
from .series import Facets, shared_facets, without

_PREFIXES = dict(enumerate(["f", "p", "n", "µ", "m", "", "k", "M", "G", "T", "P", "E"], start=-5))
_LONGEST_VALUE = 28
_LEADING_FACETS = ["system", "workload", "backend", "variant"]


def significant(value: float) -> str:
    """Three significant digits, trailing zeros kept, and all the digits before the point."""
    if value == 0 or not math.isfinite(value):
        return f"{value:g}"
    exponent = math.floor(math.log10(abs(float(f"{value:.3g}"))))
    return f"{value:.{max(0, 2 - exponent)}f}"


def si_prefix(value: float, unit: str) -> tuple[float, str]:
    """The divisor and the prefixed unit that bring `value` between 1 and 1000."""
    power = math.floor(math.log10(float(f"{value:.3g}")) / 3) if 0 < value < math.inf else 0
    power = max(min(_PREFIXES), min(power, 0 if unit == "s" else max(_PREFIXES)))
    is_word = len(unit.partition("/")[0]) > 2
    return 1000.0**power, _PREFIXES[power] + (" " if is_word and power else "") + unit


def quantity(value: float, unit: str) -> str:
    divisor, prefixed = si_prefix(value, unit)
    return f"{significant(value / divisor)} {prefixed}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def printable(text: str) -> str:
    """Spells out control characters, which would break a line, an SVG file or a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def shortened(text: str, length: int = _LONGEST_VALUE) -> str:
    """Cuts a long text; a checksum keeps different texts different."""
    if len(text) > length:
        text = f"{text[: length - 5]}…{zlib.crc32(text.encode(errors='replace')) & 0xFFFF:04x}"
    return printable(text)


def _phrase(name: str, value: Value) -> str:
    if name in ("ranks", "threads") and isinstance(value, int):
        return counted(value, name[:-1])
    if name == "system":
        return f"system {value}"
    if name == "scaling":
        return f"{shortened(str(value))} scaling"
    if name in _LEADING_FACETS:
        return shortened(str(value))
    if isinstance(value, bool):
        value = str(value).lower()
    elif isinstance(value, int) and value >= 2**16 and value.bit_count() == 1:
        value = f"2^{value.bit_length() - 1}"
    elif isinstance(value, str) and name in ("input", "cache"):
        value = value.rpartition("/")[2]
    return f"{shortened(name)}={shortened(str(value))}"


def describe(facets: Facets) -> str:
    """Such as "CUDA tuned, k=27, 4 ranks"."""
    words = [_phrase(name, facets[name]) for name in _LEADING_FACETS if name in facets]
    rest = [name for name in facets if name not in _LEADING_FACETS]
    rest.sort(key=lambda name: (name == "threads", name == "ranks"))
    phrases = [" ".join(words), *(_phrase(name, facets[name]) for name in rest)]
    return ", ".join(filter(None, phrases))


def _count_distinct(members: Sequence[Facets]) -> int:
    return len({frozenset(member.items()) for member in members})


def distinguish(members: Sequence[Facets]) -> list[str]:
    """Names each member by what it does not share with all the others."""
    shared = shared_facets(members)
    own = [without(member, shared) for member in members]
    # Where the only folder comes with another difference, its path tells a reader nothing.
    if len({member["folder"] for member in own if "folder" in member}) == 1:
        shorter = [without(member, ["folder"]) for member in own]
        own = shorter if _count_distinct(shorter) == _count_distinct(own) else own
    return [describe(facets) or ("defaults" if any(own) else "") for facets in own]


def numbered(labels: Sequence[str]) -> list[str]:
    """Tells repeats of a label apart."""
    seen: Counter[str] = Counter()
    unique = []
    for label in labels:
        seen[label] += 1
        unique.append(label if seen[label] == 1 else f"{label} (run {seen[label]})".lstrip())
    return unique
