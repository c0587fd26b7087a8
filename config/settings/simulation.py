"""Agents: as readers for a wiki with no traces, and in the navigability report."""

from typing import Annotated, Literal

from pydantic import Field

from config.settings.base import Group


class SimulationSettings(Group):
    simulate: Annotated[int, Field(ge=0, le=10_000_000)] | Literal["auto"] = 0
    """How many searches by simulated readers to use as traces. "auto" picks a number that suits the wiki's size."""
    missions: int = Field(default=1000, ge=1, le=100_000)
    """How many missions, each a start and a goal, the navigability report plays."""
    search_limit: int = Field(default=5000, ge=2, le=1_000_000)
    """After how many pages an agent in the navigability report gives up."""
