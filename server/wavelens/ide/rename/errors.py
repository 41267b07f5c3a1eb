"""Why a name cannot be changed."""


class RenameError(Exception):
    """Its message is for the user."""
