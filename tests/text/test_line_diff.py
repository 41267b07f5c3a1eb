import random
import subprocess

from tests.support import needs
from wavelens.text.line_diff import matching_runs, unified_hunks


def test_patch_turns_any_old_text_into_the_new(tmp_path):
    chance, diff, expected = random.Random(1), "", {}
    for number in range(300):
        old = [f"{chance.randrange(chance.choice((2, 50)))}\n" for _ in range(chance.randrange(1, 60))]
        new = list(old)
        for _ in range(chance.randrange(1, 6)):
            at = chance.randrange(len(new) + 1)
            new[at : at + chance.randrange(4)] = [f"{chance.randrange(9)}\n"] * chance.randrange(4)
        if old != new:
            (tmp_path / str(number)).write_text("".join(old))
            diff += "".join((f"--- {number}\n+++ {number}\n", *unified_hunks(old, new)))
            expected[str(number)] = "".join(new)
    command = [needs.program("patch"), "--batch", "--fuzz=0", "-p0"]
    ran = subprocess.run(command, input=diff, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "offset" not in ran.stdout
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == expected


class CountedLine(str):
    looks = 0

    def __hash__(self):
        CountedLine.looks += 1
        return super().__hash__()

    def __eq__(self, other):
        CountedLine.looks += 1
        return super().__eq__(other)


def test_the_work_on_repeated_modules_is_linear_and_the_diff_is_small():
    def looks(copies):
        module = [CountedLine(f"line {number}") for number in range(200)]
        fixed = [line for number, line in enumerate(module) if number % 40 != 7]
        CountedLine.looks = 0
        assert sum(size for *_, size in matching_runs(module * copies, fixed * copies)) == 195 * copies
        return CountedLine.looks

    assert looks(60) < 11 * looks(6)
