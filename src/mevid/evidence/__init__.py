"""From runs to their evidence: a package for each kind, and the steps that all kinds share."""
