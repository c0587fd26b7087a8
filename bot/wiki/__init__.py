"""Everything that talks to a wiki."""
