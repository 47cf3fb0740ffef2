"""What a result file holds, whether it came from HDF5 or from a journal."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from .intervals import Estimate, Floats, median

Value = bool | int | float | str
Tree = dict[str, Any]


@dataclass(eq=False)
class Attempt:
    """The provenance of one launch."""

    started: str
    build: dict[str, Value]
    environment: dict[str, Value]
    ranks: dict[str, list[Value]]

    def distinct(self, column: str) -> list[str]:
        return sorted({str(value) for value in self.ranks.get(column, []) if value})


@dataclass(eq=False)
class Measurement:
    """The part of a case that exists only when its answer was right."""

    samples: Floats
    rank_seconds: Floats
    stage_names: list[str]
    stage_seconds: Floats
    work: float
    work_unit: str
    stage_work: dict[str, float]
    demands: dict[str, float]
    energy: dict[str, float]
    series: dict[str, Floats]
    telemetry: dict[str, Floats]
    throttled_samples: int

    @cached_property
    def seconds(self) -> Estimate:
        return median(self.samples)

    @property
    def throughput(self) -> Estimate:
        return self.seconds.dividing(self.work)

    @cached_property
    def stage_samples(self) -> dict[str, Floats]:
        """Each stage's seconds on the rank that was slowest in each repetition."""
        slowest = self.rank_seconds.argmax(axis=1)
        seconds = self.stage_seconds[np.arange(len(slowest)), slowest]
        return dict(zip(self.stage_names, seconds.T, strict=True))

    @cached_property
    def stages(self) -> dict[str, float]:
        return {name: median(samples).value for name, samples in self.stage_samples.items()}


@dataclass
class Ratios:
    """A case against the others of its series."""

    speedup: Estimate | None = None
    efficiency: Estimate | None = None
    baseline_ranks: int | None = None
    size_ratio: Estimate | None = None
    size_ratio_ideal: float | None = None
    previous_size: int | None = None


@dataclass(eq=False)
class Case:
    file: Path
    launch: Attempt
    case_id: str
    workload: str
    backend: str
    #: "gpu" or "cpu".
    device_type: str
    variant: str
    scaling: str
    ranks: int
    parameters: dict[str, Value]
    status: str
    reason: str | None
    flags: list[str]
    fingerprint: str | None
    problem: str | None
    size_axis: str | None
    size: int | None
    threads: int | None
    exchange: str | None
    world_ranks: list[int]
    details: dict[str, Value]
    #: All its single values, those above and any that a later release adds.
    scalars: dict[str, Value]
    measurement: Measurement | None
    #: Names the cases that may share a series: the same hardware and no conflicting answers.
    system: str = ""
    ratios: Ratios = field(default_factory=Ratios)

    @property
    def on_cpu(self) -> bool:
        return self.device_type == "cpu"

    @property
    def backend_label(self) -> str:
        """SYCL runs on both types of device, which must never share a series."""
        if self.backend == "sycl":
            return f"SYCL {self.device_type.upper()}"
        return self.backend.upper() if self.backend in ("cuda", "cpu") else self.backend

    @property
    def measured(self) -> Measurement:
        if self.measurement is None:
            raise ValueError(f"{self.case_id} is {self.status} and has no samples")
        return self.measurement


@dataclass(eq=False)
class ResultFile:
    path: Path
    name: str
    planned_cases: int | None
    scenario_text: str
    overrides: list[str]
    attempts: list[Attempt]
    cases: list[Case]
    from_journal: bool
