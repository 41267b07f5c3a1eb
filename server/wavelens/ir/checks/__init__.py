"""A lit test's FileCheck directives, across the whole file."""
