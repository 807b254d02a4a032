"""Inspect TensorFlow's cluster, debugger, graph and profiler files, without TensorFlow."""

from typing import TYPE_CHECKING

from tfpbtool.errors import Trouble
from tfpbtool.version import __version__ as __version__

if TYPE_CHECKING:
    from tfpbtool.api import (
        diagnose,
        load_cluster,
        load_dump,
        load_message,
        load_profile,
        load_scalars,
        load_weights,
    )

__all__ = [
    "Trouble",
    "diagnose",
    "load_cluster",
    "load_dump",
    "load_message",
    "load_profile",
    "load_scalars",
    "load_weights",
]


def __getattr__(name: str) -> object:
    """The API is imported on first use, so that the command line does not pay for it."""
    if name not in __all__:
        raise AttributeError(f"module 'tfpbtool' has no attribute '{name}'")
    from importlib import import_module

    return getattr(import_module("tfpbtool.api"), name)
