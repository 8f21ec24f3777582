"""The transforms, under the path by which stored pickles name them."""

from ..features.transforms import Standardise, Terms, TermWeights, UnitRows

__all__ = ["Standardise", "TermWeights", "Terms", "UnitRows"]
