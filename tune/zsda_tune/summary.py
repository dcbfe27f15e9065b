"""How a sweep ended."""

import shlex
from collections import Counter
from dataclasses import dataclass
from typing import Any

from zsda_tune import listing
from zsda_tune.record import Record
from zsda_tune.text import duration, short


@dataclass(frozen=True)
class Summary:
    name: str
    objective: str
    best: dict[str, Any] | None
    """The best trial, as `zsda trials --format json` gives it."""
    states: dict[str, int]
    seconds: float
    computed_seconds: float
    saved_seconds: float
    """What the study's reused stages would have cost."""
    error: str | None
    """Why the sweep failed, if it did."""
    unfinished: int
    """Trials that `timeout` left undone."""

    @classmethod
    def of(cls, record: Record, seconds: float, abandoned: str | None, unfinished: int) -> "Summary":
        best = next((row for row in listing.rows(record) if row["best"]), None)
        states = Counter[str](trial.state for trial in record.trials if trial.state != "running")
        error = None
        if abandoned:
            error = f"the first trials all failed alike: {abandoned}"
        elif not best:
            reasons = [trial.error for trial in record.trials if trial.error]
            error = "no trial completed" + (f": {reasons[-1]}" if reasons else "")
        costs = [sum(trial.stage_seconds(reused) for trial in record.trials) for reused in (False, True)]
        return cls(record.name, record.objective, best, dict(states), seconds, costs[0], costs[1], error, unfinished)

    def text(self, options: str = "") -> str:
        """`options` are repeated in the commands that it suggests."""
        study = shlex.quote(self.name) + options
        counts = ", ".join(f"{count} {state}" for state, count in sorted(self.states.items())) or "no trials"
        lines = [f"{self.name}: {counts}, in {duration(self.seconds)}"]
        if self.unfinished:
            lines.append(f"timeout left {self.unfinished} trials undone; the same command goes on with them")
        if self.states.get("failed"):
            lines.append(f"`zsda logs {study} --trial N` shows a failure; --retry-failed runs those trials again")
        if self.best:
            metrics = self.best["metrics"]
            shown = dict.fromkeys(name for name in (self.objective, "target_accuracy") if name in metrics)
            lines += [
                "",
                f"Best: trial {self.best['number']}, " + ", ".join(f"{n} {short(metrics[n])}" for n in shown),
            ]
            lines += [f"  {name}: {short(value)}" for name, value in self.best["params"].items()]
            saved, computed = duration(self.saved_seconds), duration(self.computed_seconds)
            lines += [
                "",
                f"Reuse saved {saved} of compute; the rest took {computed}.",
                "",
                "Next:",
                f"  zsda trials {study}",
                f"  zsda report {study}",
                f"  zsda export {study} --out best",
                f"  zsda ui{options}",
            ]
        return "\n".join(lines)
