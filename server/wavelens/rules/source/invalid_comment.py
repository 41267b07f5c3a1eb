from collections.abc import Iterator

from wavelens.amdgpu.workgroups import parse_workgroup_size
from wavelens.ir import traits
from wavelens.machine.launch import LaunchError
from wavelens.machine.requests import ARGUMENT_KEY, RUN_KEYS, Request, is_run_key, with_entry
from wavelens.rules.registry import all_rules, describe_unknown_rule
from wavelens.rules.rule import Finding, SegmentFacts, Severity, segment_check
from wavelens.syntax.directives import MARKER, Entry, read_directive
from wavelens.text.span import SegmentSpan

_FILE_WIDE = ("ignore-file", "mcpu", "wave-size", "workgroup-size", "llvm-version")


@segment_check(Severity.WARNING, for_any_target=True, needs=[traits.COMMENTED_OPTIONS])
def invalid_comment(facts: SegmentFacts) -> Iterator[Finding]:
    """A `; wavelens:` comment has an entry that does nothing.

    The key is unknown, the value does not fit it, a rule's name is misspelt, or an entry for the file or
    for a run follows code instead of having its own line. The other entries of the comment still count.

    GPUs: all, and files for other targets.

    Not when: the text follows ` -- `, which starts a free remark.

    Example:
        ; wavelens: wave-size=16
        define void @empty() {
          ret void
        }
    """
    segment = facts.scope.segment
    for number, line in enumerate(segment.lines if segment.mentions_wavelens else ()):
        if MARKER in line and (directive := read_directive(line)):
            for entry in directive.entries:
                for fault in _faults(entry, directive.stands_alone):
                    yield Finding(SegmentSpan(number, entry.start, number, entry.end), fault)


def _faults(entry: Entry, stands_alone: bool) -> Iterator[str]:
    if entry.key != "ignore" and entry.key not in _FILE_WIDE and not is_run_key(entry.key):
        keys = "ignore", *_FILE_WIDE, f"{ARGUMENT_KEY}WHICH", *RUN_KEYS
        yield f"unknown key `{entry.key}`; expected one of {', '.join(keys)}"
    elif not entry.names:
        yield f"`{entry.key}` needs a value, as in `{entry.key}=...`"
    elif is_run_key(entry.key) and not stands_alone:
        yield f"`{entry.key}` describes a run, so the comment must have a line of its own above the function"
    elif is_run_key(entry.key):
        try:
            with_entry(Request(), entry)
        except LaunchError as error:
            yield str(error)
    elif entry.key in _FILE_WIDE and not stands_alone:
        yield f"`{entry.key}` applies to the whole file, so the comment must have a line of its own"
    elif entry.key.startswith("ignore"):
        yield from (describe_unknown_rule(name) for name in entry.names if name not in all_rules())
    elif entry.key == "wave-size" and entry.number not in (32, 64):
        yield "`wave-size` must be 32 or 64"
    elif entry.key == "llvm-version" and not entry.number:
        yield "`llvm-version` must be a major version, such as 22"
    elif entry.key == "workgroup-size":
        try:
            parse_workgroup_size(entry.value)
        except ValueError as error:
            yield f"`workgroup-size`: {error}"
