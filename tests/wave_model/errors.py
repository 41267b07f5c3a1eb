class Unsupported(Exception):
    """The text uses something that the model does not read or cannot run."""


class UndefinedBehavior(Exception):
    """An active lane did something undefined, such as dividing by zero or branching on poison."""


class StepLimit(Exception):
    """The function was still running after the allowed number of blocks."""
