"""Tells a mistyped word from one that is merely unknown."""

from wavelens.caches import bounded_cache


@bounded_cache(1024)
def nearest_word(written: str, known: frozenset[str]) -> str | None:
    """A known word that is one slip of a finger away, or that differs only in case, `_` or `-`."""
    squeezed = _squeezed(written)
    close = (word for word in known if is_one_slip_from(written, word) or _squeezed(word) == squeezed)
    # Among several, `inrge` is more likely `inreg` than a word with other letters.
    return min(close, key=lambda word: (sorted(word) != sorted(written), -len(word), word), default=None)


def is_one_slip_from(written: str, word: str) -> bool:
    """Whether one character was added, dropped or changed, or two neighbours were swapped."""
    if abs(len(written) - len(word)) > 1 or written == word:
        return False
    alike = 0
    while written[alike : alike + 1] == word[alike : alike + 1]:
        alike += 1
    rest, wanted = written[alike:], word[alike:]
    if rest[:1].isdigit() and wanted[:1].isdigit():
        return False  # `target_mem2` may well follow `target_mem1`.
    is_swap = rest[:2] == wanted[:2][::-1] and rest[2:] == wanted[2:]
    return is_swap or rest[1:] in (wanted, wanted[1:]) or rest == wanted[1:]


def _squeezed(word: str) -> str:
    return word.lower().replace("_", "").replace("-", "")
