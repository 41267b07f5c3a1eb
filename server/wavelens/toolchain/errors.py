"""Why there is no compiled code to show."""


class ToolchainError(Exception):
    """Its message is for the user, and says what to do."""
