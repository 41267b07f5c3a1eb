"""Decodes semantic tokens."""

from wavelens.ide.semantic_tokens import encoded_tokens


def token_rows(analyzer, first_line=0, last_line=None):
    """Each line in that range that has tokens, with their columns, lengths, colours and modifiers."""
    rows, line, column = {}, 0, 0
    pieces = filter(None, encoded_tokens(analyzer, first_line, last_line))
    numbers = (int(number) for piece in pieces for number in piece.split(","))
    for down, right, *token in zip(*[numbers] * 5, strict=True):
        line, column = line + down, right if down else column + right
        if first_line <= line and (last_line is None or line <= last_line):
            rows.setdefault(line, []).append((column, *token))
    return rows.items()
