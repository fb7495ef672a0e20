"""Results as Markdown tables, which are also readable in a terminal."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tabulate import tabulate

LATENCY_UNIT = "ms"


@dataclass(frozen=True)
class Comparison:
    workload: str
    peer: str
    unit: str  # `LATENCY_UNIT`, or a unit of throughput
    peer_value: float
    s2s_value: float
    required_speedup: int
    goal_speedup: int

    @property
    def speedup(self) -> float:
        ratio = self.s2s_value / self.peer_value
        return 1 / ratio if self.unit == LATENCY_UNIT else ratio


def format_table(title: str, rows: Sequence[Mapping[str, str]]) -> str:
    return f"{title}\n\n{tabulate(rows, 'keys', 'github', disable_numparse=True)}"


def format_comparisons(machine: str, comparisons: Sequence[Comparison]) -> str:
    rows = [
        {
            "Work": comparison.workload,
            "Peer": comparison.peer,
            "Peer's result": format_value(comparison.peer_value, comparison.unit),
            "s2s": format_value(comparison.s2s_value, comparison.unit),
            "Speedup": f"{comparison.speedup:.1f}x",
            "Required": f"{comparison.required_speedup}x",
            "Goal": f"{comparison.goal_speedup}x",
        }
        for comparison in comparisons
    ]
    return format_table(machine, rows)


def format_value(value: float, unit: str) -> str:
    return f"{value:,.{1 if value < 100 else 0}f} {unit}"
