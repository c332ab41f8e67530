"""Help for the options that `mevid evidence` shares with the other commands."""

NDATA = "Number of data points in each dataset."
WEIGHT = "Relative weight of each dataset (default: equal)."
VOLUME = "Volume of the prior's domain (default: 1)."
AUTO_FOCUS = "Show only the region of the maximum."
FOCUS_FACTOR = "Width of that region, from 0 (tight) to 1."
FROM_LIST = "Read more paths from this file, one to a line; - for standard input."
JOBS = "Cores to use (default: all that are allowed)."
