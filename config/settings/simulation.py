"""Simulated readers, for a wiki with no traces."""

from config.settings.base import Group


class SimulationSettings(Group):
    simulate: int = 0
    """How many searches by simulated readers to use as traces."""
