"""The paragraph on the methods of one model's runs."""

from mevid.evidence.computing import current_runs
from mevid.evidence.summary import describe_setting, summarize
from mevid.model.runs import Runs
from mevid.output.text.methods import paragraph
from mevid.support.threads import Workers


def describe_methods(runs: Runs, workers: Workers) -> str:
    runs = current_runs(runs, workers)
    return paragraph(summarize(runs, workers), describe_setting(runs))
