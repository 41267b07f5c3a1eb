"""Writes availability.tsv, forms.tsv and operations.tsv, by compiling probes for every kind of processor.

    python -m scripts.catalogue.availability

It reads signatures.tsv, so generate that first. Verdicts are cached, so a second run is quick.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from scripts.catalogue.backend import Machine, verdicts_of
from scripts.catalogue.operations import WIDE_FLOATS, operation_probes
from scripts.catalogue.output import COLUMN_NAMES, write_table
from scripts.catalogue.overloads import has_fixed_shapes
from scripts.catalogue.probes import HSA, Probe, form_probes_of, probes_of
from scripts.llc_verdicts import AnswerCache
from wavelens.amdgpu.catalogue.forms import OTHER_TYPES, UNUSED, family_of
from wavelens.amdgpu.catalogue.support import COLUMNS, Column, Support
from wavelens.amdgpu.intrinsics import base_names
from wavelens.amdgpu.processors import PROCESSORS

_YES, _UNKNOWN, _NO = Support.COMPILES.value, Support.UNKNOWN.value, Support.REJECTED.value
# The forms of other intrinsics are tried at one wave size only.
_SIZED_BY_WAVE = re.compile(r"wmma|load\.tr|[if]cmp|ballot|quadmask|s\.wqm|wave\.|permlane|set\.inactive")


def main() -> None:
    answers = AnswerCache()
    names = _probe_names(answers)
    write_table("availability", __spec__.name, COLUMN_NAMES | names)
    write_table("operations", __spec__.name, COLUMN_NAMES | _probe_operations(answers))
    write_table("forms", __spec__.name, COLUMN_NAMES | _probe_forms(names, answers))


def _probe_names(answers: AnswerCache) -> dict[str, str]:
    probes = {base: [*probes_of(base)] for base in _one_of_each_family(base_names())}
    rows = dict.fromkeys(probes, "")
    for column in COLUMNS:
        # What a processor lacks in wave32 it lacks in wave64 too, unless there are other overloads to try.
        is_first = column.wave_size == column.processor.default_wave_size
        asked = {
            base: each for base, each in probes.items() if is_first or len(each) > 1 or rows[base][-1] != _NO
        }
        verdicts = _probe([probe for each in asked.values() for probe in each], column, answers)
        for base in rows:
            rows[base] += _best(verdicts[each] for each in asked[base]) if base in asked else _NO
    # A probe that no processor compiles says more about the probe than about the processors.
    families = {family_of(base): row for base, row in rows.items() if _YES in row}
    probed = (base for base in base_names() if any(probes_of(base)))
    return {base: families[family_of(base)] for base in probed if family_of(base) in families}


def _one_of_each_family(bases: Iterable[str]) -> list[str]:
    ranked = sorted((base for base in bases if any(probes_of(base))), key=lambda base: base.endswith(".2d"))
    return sorted({family_of(base): base for base in ranked}.values())


def _probe_forms(names: Mapping[str, str], answers: AnswerCache) -> dict[str, str]:
    """Forms are tried only where the intrinsic exists."""
    probes = {base: dict(form_probes_of(base)) for base in _one_of_each_family(names)}
    rows: dict[str, dict[str, str]] = {base: dict.fromkeys(forms, "") for base, forms in probes.items()}
    for index, column in enumerate(COLUMNS):
        is_first = column.wave_size == column.processor.default_wave_size
        asked = {base for base in probes if is_first or _SIZED_BY_WAVE.search(base)}
        present = [base for base in probes if base in asked and names[base][index] == _YES]
        verdicts = _probe([probe for base in present for probe in probes[base].values()], column, answers)
        for base, forms in probes.items():
            for form, probe in forms.items():
                verdict = verdicts.get(probe, Support.UNKNOWN).value
                if base in asked and names[base][index] == _NO:
                    verdict = _NO
                rows[base][form] += verdict if base in asked else rows[base][form][-1]
    entries = {family_of(base): _entries(base, forms, names[base]) for base, forms in rows.items()}
    return {family: "\t".join(row) for family, row in sorted(entries.items()) if row}


def _entries(base: str, forms: Mapping[str, str], availability: str) -> list[str]:
    kept = {form: row for form, row in forms.items() if not _repeats_used_form(form, forms)}
    if has_fixed_shapes(base):
        kept = {form: row for form, row in kept.items() if _YES in row}
        kept[OTHER_TYPES] = "".join(_NO if each in (_YES, _NO) else _UNKNOWN for each in availability)
    is_telling = any(
        Support(each).is_lacking and has_name == _YES
        for row in kept.values()
        for each, has_name in zip(row, availability, strict=True)
    )
    return [f"{form}={row}" for form, row in kept.items() if is_telling]


def _repeats_used_form(form: str, forms: Mapping[str, str]) -> bool:
    return form.endswith(UNUSED) and forms[form] == forms[form.removesuffix(UNUSED)]


def _probe_operations(answers: AnswerCache) -> dict[str, str]:
    probes = dict(operation_probes())
    rows = dict.fromkeys(probes, "")
    for processor, _ in COLUMNS:
        print(f"{processor}: operations", file=sys.stderr, flush=True)
        for is_wide in (False, True):
            # No processor has any instruction for the wide types, so one speaks for all.
            asked = PROCESSORS["gfx900"] if is_wide else processor
            keys = [key for key in probes if key.endswith(WIDE_FLOATS) == is_wide]
            machine = Machine(HSA, asked.name, asked.default_wave_size)
            for key, verdict in zip(
                keys, verdicts_of([probes[key] for key in keys], machine, answers), strict=True
            ):
                rows[key] += verdict.value
    return {key: row for key, row in rows.items() if _NO in row}


def _probe(probes: Sequence[Probe], column: Column, answers: AnswerCache) -> dict[Probe, Support]:
    print(f"{column}: {len(probes)} probes", file=sys.stderr, flush=True)
    by_triple = defaultdict(list)
    for probe in probes:
        by_triple[probe.triple].append(probe)
    verdicts: dict[Probe, Support] = {}
    for triple, group in by_triple.items():
        machine = Machine(triple, column.processor.name, column.wave_size)
        functions = [probe.function("probe") for probe in group]
        verdicts |= zip(group, verdicts_of(functions, machine, answers), strict=True)
    return verdicts


def _best(verdicts: Iterable[Support]) -> str:
    return min(verdicts, key=list(Support).index, default=Support.UNKNOWN).value


if __name__ == "__main__":
    main()
