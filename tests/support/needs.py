"""Skips a test whose tool is missing, or fails it under --require-all."""

import shutil

import pytest

required = False


def missing(what):
    (pytest.fail if required else pytest.skip)(f"needs {what}")


def program(name):
    return shutil.which(name) or missing(f"{name} on PATH")
