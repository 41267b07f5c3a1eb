"""Skips a test whose tool is missing, or fails it under --require-all."""

import importlib
import shutil

import pytest

required = False


def missing(what):
    (pytest.fail if required else pytest.skip)(f"needs {what}")


def program(name):
    return shutil.which(name) or missing(f"{name} on PATH")


def package(name):
    """For the top of a test module."""
    return importlib.import_module(name) if required else pytest.importorskip(name)
