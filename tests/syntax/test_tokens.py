"""The token loop is held to lark's own lexer."""

from contextlib import suppress
from random import Random

from lark import UnexpectedCharacters
from lark.lexer import LexerThread

from wavelens.syntax import grammar

ODDITIES = ['"', "/*", "*/", ";", "\n", "!", "<", "{", ":", "=", "...", "\0", "é", "0x", "-", " ", "x", "to"]


def until_fault(tokens):
    found = []
    with suppress(UnexpectedCharacters, grammar._UnexpectedCharacter):
        for each in tokens:
            found.append((each.type, str(each), each.start_pos, each.end_pos))
        found.append("the end")
    return found


def test_tokens_are_those_of_lark(cases):
    random, lexer = Random(0), grammar._lark().parser.lexer
    lines = sorted(
        {line for case in cases.folder("unseen") + cases.folder("pasted") for line in case.text.split("\n")}
    )
    for line in (*lines, *filter(None, grammar._spellings().values())):
        cut = random.randint(0, len(line))
        for text in (line, line[:cut] + random.choice(ODDITIES) + line[cut:]):
            expected = until_fault(LexerThread.from_text(lexer, text).lex(None))
            assert until_fault(grammar._tokens(text, 0, len(text))) == expected
