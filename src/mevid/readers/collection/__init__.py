"""Gathering runs into one dataset: reading them in parallel, labelling and merging them."""

from mevid.readers.collection.gather import gather
from mevid.readers.collection.merge import Merged, merge

__all__ = ["Merged", "gather", "merge"]
