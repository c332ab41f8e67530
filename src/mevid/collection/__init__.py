"""Gathering runs into one dataset: reading them in parallel, labelling and merging them."""

from mevid.collection.gather import gather
from mevid.collection.merge import Merged, merge

__all__ = ["Merged", "gather", "merge"]
