"""Where a pattern names a function."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wavelens.syntax.filecheck.directives import Directive

_NAME = r"(?P<name>[A-Za-z_$][\w$.]*+)"
_CHARACTER = r"[\w$.]"
_ANCHOR = r"\{\{\^\}\}"
# Each says plainly that the name is a function's: in IR, in MIR, in an analysis's output, in assembly.
_PLAIN_FORMS = [
    re.compile(r"@(?P<name>[A-Za-z_$][-\w$.]*+)(?! =)"),
    re.compile(rf"^(?:{_ANCHOR})?name: +{_NAME}"),
    re.compile(rf"function:? '?{_NAME}"),
    re.compile(rf"\.amdhsa_kernel +{_NAME}"),
]
_ASSEMBLY_LABEL = re.compile(rf"(?P<anchor>{_ANCHOR})?{_NAME}(?=:|\{{\{{|$)")
_BEFORE_A_SYMBOL = (
    r"(?:\.(?:amdhsa_kernel|amdgpu_hsa_kernel|globl|type|size|set|protected|hidden|weak)|name:|symbol:)"
)
_AFTER_A_SYMBOL = r"@(?:rel32|gotpcrel|abs32)|\$local|\.(?:kd|num_|numbered_|private_seg|uses_|has_)"


class LabelName(NamedTuple):
    text: str
    start: int
    """A column of the line."""
    is_plain: bool
    """False for a bare `name:`, which may as well be a block or a key."""
    may_start_earlier: bool
    may_go_on: bool

    def matches(self, name: str) -> bool:
        """FileCheck looks for a substring, so `add:` matches the function `v_add`."""
        if self.may_start_earlier:
            return self.text in name if self.may_go_on else name.endswith(self.text)
        return name.startswith(self.text) if self.may_go_on else name == self.text


def label_name(directive: Directive) -> LabelName | None:
    """The name in a `-LABEL` directive, if it is written out."""
    pattern = directive.pattern
    bare = _ASSEMBLY_LABEL.match(pattern)
    is_key = bare is not None and bare["name"] == "name"
    found = (
        bare if bare and not is_key else next(filter(None, (f.search(pattern) for f in _PLAIN_FORMS)), None)
    )
    if found is None:
        return None
    rest = pattern[found.end("name") :]
    may_go_on = not rest or (rest.startswith(("{{", "[[")) and not rest.startswith("{{$}}"))
    start = directive.pattern_start + found.start("name")
    is_bare = found is bare
    return LabelName(found["name"], start, not is_bare, is_bare and not found["anchor"], may_go_on)


def mentions_of(name: str, directive: Directive) -> Iterator[int]:
    """The columns where a global's name stands for it. A function may be named like an instruction."""
    pattern, escaped = directive.pattern, re.escape(name)
    if name not in pattern:
        return
    whole = rf"{escaped}(?![-\w$.])"
    forms = [
        rf"@(?={whole})",
        rf"(?<![%@])(?<!{_CHARACTER})(?={escaped}(?:{_AFTER_A_SYMBOL}))",
        rf"\.L(?={escaped}(?:{_AFTER_A_SYMBOL}))",
        rf"{_BEFORE_A_SYMBOL}(?:\s|\{{\{{[^}}]*\}}\}})+(?={whole})",
        rf"(?:function:? '?|Name: +'?|\.Lfunc_end[0-9]+-)(?={whole})",
        rf"^(?:{_ANCHOR}(?={escaped}:)|(?={escaped}:$))",
    ]
    if directive.is_label:
        forms.append(rf"^(?:\{{\{{[^}}]*\}}\}}|[<'\"]|; )*(?={whole})" if name != "name" else r"^(?=name:$)")
    columns = {found.end() for form in forms for found in re.finditer(form, pattern)}
    yield from (directive.pattern_start + column for column in sorted(columns))
