"""Writes names.tsv and signatures.tsv.

    python -m scripts.catalogue.signatures UNIFORMITY_TSV 14=INCLUDE 15=INCLUDE ... 22=/usr/include/llvm-22

Each INCLUDE is a release's header folder. The columns of UNIFORMITY_TSV are an intrinsic's name, and its
verdict in LLVM 22 and in 24git: D (a source of divergence), U (always uniform), - or absent.
"""

import argparse
from collections import defaultdict
from itertools import groupby
from pathlib import Path

from scripts.catalogue.later_forms import ADDED_DURING_24, CHANGED_IN_24, UPGRADED_BY_22, UPGRADED_BY_24
from scripts.catalogue.output import write_table
from scripts.catalogue.tablegen import read_signatures
from wavelens.amdgpu.catalogue.entries import NEWEST_LLVM, OLDEST_LLVM, PROBED_LLVM
from wavelens.amdgpu.intrinsics import PREFIX

Forms = dict[str, set[int]]

# No release of 23 is read, so it counts as accepting whatever 22 or 24 does.
_UNSEEN = 23


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("uniformity", type=Path)
    parser.add_argument("headers", nargs="+", metavar="VERSION=INCLUDE")
    arguments = parser.parse_args()
    headers = {int(each.partition("=")[0]): Path(each.partition("=")[2]) for each in arguments.headers}
    if set(headers) != set(range(OLDEST_LLVM, PROBED_LLVM + 1)):
        parser.error(f"give the headers of every release from {OLDEST_LLVM} to {PROBED_LLVM}")
    rows = [row.split("\t") for row in arguments.uniformity.read_text().splitlines()[1:]]
    verdicts = {name.removeprefix(PREFIX): rest for name, *rest in rows}

    releases = {version: read_signatures(include) for version, include in headers.items()}
    newest = releases[PROBED_LLVM] | CHANGED_IN_24
    releases[NEWEST_LLVM] = {name: newest[name] for name, row in verdicts.items() if row[1] != "absent"}
    forms = _merge(releases)
    names = sorted(forms)
    write_table("signatures", __spec__.name, {name: _signature_row(forms[name]) for name in names})
    write_table(
        "names", __spec__.name, {name: _name_row(name, forms[name], verdicts.get(name)) for name in names}
    )


def _merge(releases: dict[int, dict[str, str]]) -> dict[str, Forms]:
    sources = [
        *releases.items(),
        (PROBED_LLVM, UPGRADED_BY_22),
        (NEWEST_LLVM, UPGRADED_BY_22),
        (NEWEST_LLVM, {name: releases[PROBED_LLVM][name] for name in UPGRADED_BY_24}),
        (NEWEST_LLVM, ADDED_DURING_24),
    ]
    forms: dict[str, Forms] = defaultdict(lambda: defaultdict(set))
    for version, signatures in sources:
        for name, form in signatures.items():
            # Once intrinsics of their own, the `.v2bf16` names would hide the overloads that replaced them.
            versions = forms[name.removesuffix(".v2bf16")][form]
            versions |= {version, _UNSEEN} if version >= PROBED_LLVM else {version}
    return forms


def _signature_row(forms: Forms) -> str:
    order = sorted(forms, key=lambda form: (PROBED_LLVM not in forms[form], -max(forms[form])))
    return "\t".join(f"{_spans(forms[form])};{form}" for form in order)


def _spans(versions: set[int]) -> str:
    runs = groupby(enumerate(sorted(versions)), key=lambda pair: pair[1] - pair[0])
    ends = [[version for _, version in run] for _, run in runs]
    return " ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in ends)


def _name_row(name: str, forms: Forms, verdicts: list[str] | None) -> str:
    if verdicts is None:
        # Among the removed intrinsics, the sources of divergence are the atomics.
        divergence = "D" if "atomic" in name or name.startswith("ds.f") else "-"
    else:
        known = set(verdicts) - {"absent"}
        divergence = "D" if "D" in known else "U" if known == {"U"} else "-"
    is_overloaded = any(not form.startswith(";") for form in forms)
    return divergence + "*" * is_overloaded


if __name__ == "__main__":
    main()
