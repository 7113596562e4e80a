"""Public sources of political text, as tables."""

from hemicycle.api.datasets import bundestag, manifesto, parlamint, wahlomat

__all__ = ["bundestag", "manifesto", "parlamint", "wahlomat"]
