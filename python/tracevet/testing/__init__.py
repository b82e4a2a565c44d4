"""The pytest plugin, and the types of its fixtures. None of it imports torch until it is used."""

from tracevet.testing.backend import Backend
from tracevet.testing.rank import Rank

__all__ = ["Backend", "Rank"]
