"""Reads the generated tables in `data/`."""

import os

DATA_FOLDER = os.path.join(os.path.dirname(__file__), "data")


def read_table(name: str) -> dict[str, str]:
    """Maps each row's first column to the rest of the row, which stays unparsed until it is needed."""
    with open(os.path.join(DATA_FOLDER, f"{name}.tsv"), encoding="utf-8") as file:
        return dict(row.split("\t", 1) for row in file.read().splitlines() if not row.startswith("#"))
