"""The builds that a front end has left on disk, and which of them belong to a source file."""
