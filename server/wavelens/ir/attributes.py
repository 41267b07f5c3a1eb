"""The attributes of a function, call, parameter or return value."""

from dataclasses import dataclass, field

from wavelens.syntax.names import STRING, unquote


@dataclass(slots=True)
class Attributes:
    words: dict[str, str] = field(default_factory=dict)
    """Keyword attributes and their arguments: `range(i32 0, 8)` is `{"range": "i32 0, 8"}`."""
    strings: dict[str, str] = field(default_factory=dict)
    """String attributes and their values, unquoted."""
    is_complete: bool = True
    """False if an attribute group is missing or broken, so that absence proves nothing."""

    def __contains__(self, word: str) -> bool:
        return word in self.words

    def add(self, word: str, text: str) -> None:
        if word:
            argument = text[len(word) :].strip(" \t=")
            self.words[word] = argument[1:-1].strip() if argument.startswith("(") else argument
        else:
            name, *value = map(unquote, STRING.findall(text))
            self.strings[name] = value[0] if value else ""

    def update(self, other: "Attributes") -> None:
        self.words |= other.words
        self.strings |= other.strings
        self.is_complete &= other.is_complete
