"""The live display on standard error: each trial's stage, the best value so far, and the time left."""

import time
from types import TracebackType

from rich.console import Console, Group
from rich.live import Live
from rich.text import Text

from zsda_tune.events import Event, Logged, Working
from zsda_tune.search import Search, Watcher
from zsda_tune.space import Point
from zsda_tune.text import duration, short
from zsda_tune.trial import Trial, ranked

MAX_ROWS = 12
QUIET_SECONDS = 30  # without a terminal, the longest silence


def settings(point: Point) -> str:
    return " ".join(f"{name}={short(value)}" for name, value in point.items())


class Progress(Watcher):
    def __init__(self, search: Search) -> None:
        self.search, self.spec = search, search.plan.spec
        self.console = Console(stderr=True, markup=False, highlight=False, emoji=False)
        self.doing: dict[int, str] = {}
        self.best = search.record.ranked()[:1]
        self.spoke, self.began = time.monotonic(), 0.0
        self.done_before = search.finished
        self.live = Live(console=self.console, get_renderable=self.view, refresh_per_second=2, transient=True)

    def __enter__(self) -> "Progress":
        if self.console.is_terminal:
            self.live.start()
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.live.stop()

    def headline(self) -> str:
        search = self.search
        parts = [f"{search.finished}/{search.budget} trials"]
        if self.best:
            parts.append(f"best {self.spec.objective} {short(self.best[0].metrics[self.spec.objective])}")
        if self.began and (done := search.finished - self.done_before) and search.remaining:
            parts.append(f"about {duration((time.monotonic() - self.began) / done * search.remaining)} left")
        return ", ".join(parts)

    def view(self) -> Group:
        rows = [f"  trial {number}: {doing}" for number, doing in sorted(self.doing.copy().items())]
        if len(rows) > MAX_ROWS:
            rows[MAX_ROWS:] = [f"  and {len(rows) - MAX_ROWS} more"]
        return Group(Text(f"{self.spec.name}: {self.headline()}", "bold"), *map(Text, rows))

    def say(self, line: str) -> None:
        self.spoke = time.monotonic()
        self.console.print(line, soft_wrap=True)

    def started(self, trial: Trial) -> None:
        self.doing[trial.number] = "starting"

    def heard(self, trial: Trial, event: Event) -> None:
        self.began = self.began or time.monotonic()  # starting the workers says nothing of the pace
        if isinstance(event, Working | Logged):
            runs = len(self.search.plan.tasks) * len(self.spec.seeds)
            doing = f"{event.stage}, step {event.step}" if isinstance(event, Logged) else event.stage
            doing = f"waiting for {doing}" if getattr(event, "waiting", False) else doing
            self.doing[trial.number] = doing + (f" (run {event.run + 1} of {runs})" if runs > 1 else "")
        if not self.console.is_terminal and time.monotonic() - self.spoke > QUIET_SECONDS:
            self.say("; ".join([self.headline(), *(f"trial {n}: {d}" for n, d in list(self.doing.items())[:4])]))

    def finished(self, trial: Trial) -> None:
        del self.doing[trial.number]
        objective = self.spec.objective
        self.best = ranked([*self.best, trial], objective, self.spec.direction)[:1]
        outcome = f"{trial.state}: {trial.error}" if trial.error else f"{objective} {short(trial.metrics[objective])}"
        tally = "" if self.console.is_terminal else f"  [{self.headline()}]"
        self.say(f"trial {trial.number}: {outcome}  {settings(trial.params)}{tally}")
