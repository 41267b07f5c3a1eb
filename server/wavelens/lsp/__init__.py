"""The language server: protocol conversion and scheduling."""
