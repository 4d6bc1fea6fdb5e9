"""Beam's runners: checking their options, submitting a graph, and following its job."""

from dastur.pipelines.runners.launching import launch
from dastur.pipelines.runners.options import parse_options

__all__ = ["launch", "parse_options"]
