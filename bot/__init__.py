"""The command line, the run, and everything that talks to a wiki."""

# Here and not in pyproject.toml, since a Toolforge image runs the checkout without installing it.
__version__ = "0.3.0"
