"""On real files, llc compiles the result of fix-all no worse than the input."""

from tests.support.compiling import error_of, flags_for, to_object, waterfall_loops
from tests.support.engine import fixed


def test_fix_all_makes_no_file_worse(corpus, llvm, capsys):
    worse, changed, compiled = [], 0, 0
    for path in corpus.accepted():
        text = corpus.read(path)
        flags = flags_for(text) if "@llvm.amdgcn." in text else None
        if flags is None or (after := fixed(text, unsafe=False)) == text:
            continue
        changed += 1
        new = to_object(llvm, after, *flags)
        compiled += not new.returncode
        # Only a result that fails or loops can be worse than its input.
        if not (new.returncode or any(waterfall_loops(new).values())):
            continue
        old = to_object(llvm, text, *flags)
        loops = waterfall_loops(old)
        more = [name for name, count in waterfall_loops(new).items() if count > loops.get(name, 0)]
        if not old.returncode and (new.returncode or more):
            worse.append(f"{path.name} {flags}: {error_of(new) or more}")
    with capsys.disabled():
        print(f"\nfix-all changes {changed} files, and llc compiles {compiled} of the results")
    assert not worse, "\n".join(worse)
    assert compiled > changed / 2
