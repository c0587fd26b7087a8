"""Runs a step of labelling."""

from benchmarks.labelling.cli import cli

cli()
