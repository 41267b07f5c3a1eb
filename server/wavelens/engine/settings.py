"""What the user can configure, and how one layer of settings overrides another."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from wavelens.amdgpu.processors import find_processor
from wavelens.amdgpu.target import Claim, Origin
from wavelens.amdgpu.workgroups import WorkgroupSize, parse_workgroup_size
from wavelens.rules.registry import all_rules, describe_unknown_rule
from wavelens.rules.rule import Rule

ALL_RULES = "all"
TARGET_KEYS = ("mcpu", "wave-size", "workgroup-size", "llvm-version")


class SettingError(Exception):
    """Its message is for the user."""


@dataclass(frozen=True)
class Hints:
    """Which inlay hints to show."""

    enabled: bool = True
    sources: bool = True
    branches: bool = True
    loop_exits: bool = True
    immediates: bool = True
    floats: bool = True
    memory: bool = True
    all_values: bool = False


@dataclass(frozen=True)
class Settings:
    mcpu: str | None = None
    """With `wave_size`, the default for a file that names no target."""
    wave_size: int | None = None
    chosen_mcpu: str | None = None
    """With `chosen_wave_size`, the choice made by a flag or a picker. Only attributes override it."""
    chosen_wave_size: int | None = None
    workgroup_size: WorkgroupSize | None = None
    chosen_workgroup_size: WorkgroupSize | None = None
    cached_launch: Claim | None = None
    """What Triton's cache says about the file in hand."""
    llvm_version: int | None = None
    select: tuple[str, ...] | None = None
    extend_select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    unsafe_fixes: bool = False
    fix_tests: bool = False
    has_faults: bool = False
    """Whether a file that they come from could not be read whole, so that the target is in doubt."""
    source_map: tuple[tuple[str, str], ...] = ()
    """Pairs of a folder that debug information names, and where that folder is on this machine."""
    hints: Hints = field(default_factory=Hints)

    @property
    def claims(self) -> list[Claim]:
        """What these settings say about the target."""
        choice = Claim(
            Origin.CHOICE, self.chosen_mcpu, self.chosen_wave_size, workgroup_size=self.chosen_workgroup_size
        )
        default = Claim(Origin.DEFAULT, self.mcpu, self.wave_size, workgroup_size=self.workgroup_size)
        return [choice, default, *filter(None, [self.cached_launch])]

    def enables(self, rule: Rule) -> bool:
        if rule.name in self.ignore:
            return False
        named = (*(self.select or ()), *self.extend_select, "syntax-error")
        return rule.name in named or ALL_RULES in named or (self.select is None and rule.is_default)

    def updated(self, given: Mapping[str, Any]) -> tuple["Settings", list[str]]:
        """Lays settings with kebab-case keys over these. A bad one is skipped, with a message."""
        changes: dict[str, Any] = {}
        hints: dict[str, Any] = {}
        problems = []
        for key, value in _flattened(given):
            try:
                if key.startswith("llc"):
                    raise SettingError("llc is chosen only by a flag, your editor's user settings or PATH")
                if key not in _READERS:
                    raise SettingError(f"no such setting; the settings are {', '.join(_READERS)}")
                target = hints if key.startswith("hints.") else changes
                target[key.removeprefix("hints.").replace("-", "_")] = _READERS[key](value)
            except SettingError as error:
                problems.append(f"`{key}`: {error}")
        return replace(self, **changes, hints=replace(self.hints, **hints)), problems


def _flattened(given: Mapping[str, Any]) -> list[tuple[str, Any]]:
    pairs = []
    for key, value in given.items():
        is_table = key == "hints" and isinstance(value, Mapping)
        pairs += [(f"hints.{kind}", each) for kind, each in value.items()] if is_table else [(key, value)]
    return pairs


def read_cpu(value: object) -> str:
    if not isinstance(value, str) or find_processor(value) is None:
        raise SettingError(f"expected a GPU such as gfx942 or gfx1100, not {value!r}")
    return value


def read_wave_size(value: object) -> int:
    if not isinstance(value, int) or value not in (32, 64):
        raise SettingError(f"expected 32 or 64, not {value!r}")
    return value


def read_workgroup_size(value: object) -> WorkgroupSize:
    """From `256`, `"16,16"` or `[16, 16, 1]`."""
    try:
        return parse_workgroup_size(",".join(map(str, value)) if isinstance(value, list) else str(value))
    except ValueError as error:
        raise SettingError(str(error)) from None


def read_llvm_version(value: object) -> int:
    if not isinstance(value, int) or isinstance(value, bool) or value < 1:
        raise SettingError(f"expected a major version such as 22, not {value!r}")
    return value


def read_rule_names(value: object, allowed: tuple[str, ...] = ()) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(name, str) for name in value):
        raise SettingError(f"expected a list of rule names, not {value!r}")
    for name in value:
        if name not in allowed and name not in all_rules():
            raise SettingError(describe_unknown_rule(name))
    return tuple(value)


def read_selection(value: object) -> tuple[str, ...]:
    return read_rule_names(value, allowed=(ALL_RULES,))


def read_source_map(value: object) -> tuple[tuple[str, str], ...]:
    if not isinstance(value, list) or not all(isinstance(each, str) and "=" in each[1:] for each in value):
        raise SettingError(f'expected a list such as ["/build/src=/home/me/src"], not {value!r}')
    return tuple((old, new) for old, _, new in (each.partition("=") for each in value))


def _read_switch(value: object) -> bool:
    if not isinstance(value, bool):
        raise SettingError(f"expected true or false, not {value!r}")
    return value


_READERS: dict[str, Callable[[object], object]] = {
    "mcpu": read_cpu,
    "wave-size": read_wave_size,
    "workgroup-size": read_workgroup_size,
    "llvm-version": read_llvm_version,
    "select": read_selection,
    "extend-select": read_selection,
    "ignore": read_rule_names,
    "unsafe-fixes": _read_switch,
    "fix-tests": _read_switch,
    "source-map": read_source_map,
    **{f"hints.{kind.replace('_', '-')}": _read_switch for kind in Hints.__annotations__},
}
