"""The command line, the run, and everything that talks to a wiki."""
