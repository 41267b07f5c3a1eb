"""Why an operation gives no result."""


class NotModelled(Exception):
    """No source settles the result, or it is not implemented. The message says what, as a noun phrase."""


class UndefinedBehaviour(Exception):
    """An active lane did something that has no meaning at all, such as dividing by zero."""
