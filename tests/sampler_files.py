"""What the tests of the real samplers' files share. make_sampler_files.py wrote those files."""

from helpers import DATA

SAMPLERS = DATA / "samplers"


def is_right(result, exact):
    """Whether a result is reliable, within three errors of the truth, and not vague."""
    miss, error = abs(result.pooled_log_evidence - exact), result.pooled_error
    return bool(result.pooled_reliable and miss < 3 * error < 0.3)
