"""Measured rows, kept as CSV files so that a long benchmark can stop and go on."""

import csv
from pathlib import Path

import filelock

FOLDER = Path(__file__).with_name("results")


def read(name):
    path = FOLDER / f"{name}.csv"
    return list(csv.DictReader(path.read_text().splitlines())) if path.exists() else []


def has(name, **identity):
    return any(all(row[key] == str(value) for key, value in identity.items()) for row in read(name))


def add(name, **row):
    with filelock.FileLock(FOLDER / ".lock"):
        rows = [*read(name), row]
        with (FOLDER / f"{name}.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, dict.fromkeys(key for each in rows for key in each), lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)
    print(*row.values(), flush=True)


def markdown(rows):
    heading, *body = ([str(cell) for cell in row] for row in rows)
    lines = [heading, ["---", *["---:"] * (len(heading) - 1)], *body]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) + "\n"
