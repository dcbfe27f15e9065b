"""The report's files, and the page that shows them all."""

import base64
from collections import Counter
from pathlib import Path

import jinja2
import markupsafe

from zsda.pipeline.store import Store
from zsda_tune import listing, sweep_file
from zsda_tune.home import Home, check_folder
from zsda_tune.record import Record
from zsda_tune.reporting import formats
from zsda_tune.reporting.findings import findings
from zsda_tune.reporting.plots import plots
from zsda_tune.reporting.tables import tables
from zsda_tune.summary import Summary
from zsda_tune.text import duration, file_names, short

PAGE = "report.html"
MAX_LISTED_TRIALS = 20
MAX_PICTURES = 24


def _pictures(record: Record, store: Store) -> dict[str, bytes]:
    """The best trial's image grids, for each task's first seed."""
    found: dict[str, bytes] = {}
    for trial in record.ranked()[:1]:
        for run in trial.runs[:: len(record.editions[trial.edition]["seeds"])]:
            for stage, use in run["stages"].items():
                entry = store.entry(use["address"]) if len(found) < MAX_PICTURES else None
                for name, png in entry.images.items() if entry else ():
                    found[f"{stage}: {name.replace('_', ' ')} ({run['task']})"] = base64.b64decode(png)
    return found


def render(record: Record, store: Store) -> dict[str, bytes]:
    """Every file of the report, by name."""
    ranked, made = record.ranked(), list(tables(record))
    found = findings(record) if ranked else None
    drawn, pictures = plots(record, made, found) if found else {}, _pictures(record, store)
    files = {"trials.csv": listing.csv(listing.rows(record)).encode()}
    for table, name in zip(made, file_names(f"{table.parameter} {table.metric}" for table in made), strict=True):
        files |= {f"tables/{name}.{suffix}": content for suffix, content in formats.files(table).items()}
    for folder, images in (("plots", drawn), ("images", pictures)):
        files |= {f"{folder}/{name}.png": png for name, png in zip(file_names(images), images.values(), strict=True)}

    environment = jinja2.Environment(autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    environment.filters |= {
        "short": short,
        "duration": duration,
        "base64": lambda png: base64.b64encode(png).decode(),
    }
    page = environment.from_string(Path(__file__).with_name("page.html").read_text("utf-8")).render(
        record=record,
        edition=record.editions[-1],
        summary=Summary.of(record, 0, None, 0),
        running=sum(trial.state == "running" for trial in record.trials),
        ranked=ranked[:MAX_LISTED_TRIALS],
        found=found,
        reasons=Counter(trial.error for trial in record.trials if trial.state == "failed").most_common(10)
        or ([] if ranked else Counter(trial.error for trial in record.trials if trial.error).most_common(10)),
        tables=[(formats.caption(t), formats.grid(t, lambda s: str(markupsafe.escape(s)), "<b>%s</b>")) for t in made],
        plots=drawn,
        pictures=pictures,
        sweep=sweep_file.dump(record.spec),
    )
    return files | {PAGE: page.encode()}


def write_report(record: Record, home: Home, out: Path | None) -> Path:
    out = out or home.folder / "reports" / file_names([record.name])[0]
    check_folder(out)
    for name, content in render(record, Store(home.store)).items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_bytes(content)
    return out / PAGE
