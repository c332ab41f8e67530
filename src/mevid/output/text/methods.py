"""A paragraph that says what was done to these runs, for the methods of a paper."""

from mevid.model.kinds import KINDS
from mevid.model.version import __version__
from mevid.output.text.formatting import Data, noise_levels, with_error, wrapped
from mevid.support.text import one_line, printable

_REFERENCES = {
    "Motoyama et al. 2022": (
        "Y. Motoyama, K. Yoshimi, I. Mochizuki, H. Iwamoto, H. Ichinose and T. Hoshi, Computer "
        "Physics Communications 280, 108465 (2022)"
    ),
    "Hukushima and Iba 2003": "K. Hukushima and Y. Iba, AIP Conference Proceedings 690, 200 (2003)",
    "Hukushima and Nemoto 1996": (
        "K. Hukushima and K. Nemoto, Journal of the Physical Society of Japan 65, 1604 (1996)"
    ),
    "Schuster and Klebanov 2021": (
        "I. Schuster and I. Klebanov, Journal of Computational and Graphical Statistics 30 (2021)"
    ),
    "Owen and Zhou 2000": (
        "A. Owen and Y. Zhou, Journal of the American Statistical Association 95, 135 (2000)"
    ),
    "Del Moral et al. 2006": (
        "P. Del Moral, A. Doucet and A. Jasra, Journal of the Royal Statistical Society B 68, 411 "
        "(2006)"
    ),
    "Lee and Whiteley 2018": "A. Lee and N. Whiteley, Biometrika 105, 609 (2018)",
    "Newton and Raftery 1994": (
        "M. A. Newton and A. E. Raftery, Journal of the Royal Statistical Society B 56, 3 (1994)"
    ),
    "Gelfand and Dey 1994": (
        "A. E. Gelfand and D. K. Dey, Journal of the Royal Statistical Society B 56, 501 (1994)"
    ),
    "Meng and Wong 1996": "X.-L. Meng and W. H. Wong, Statistica Sinica 6, 831 (1996)",
    "Vehtari et al. 2021": (
        "A. Vehtari, A. Gelman, D. Simpson, B. Carpenter and P.-C. Bürkner, Bayesian Analysis 16, "
        "667 (2021)"
    ),
    "Xie et al. 2011": (
        "W. Xie, P. O. Lewis, Y. Fan, L. Kuo and M.-H. Chen, Systematic Biology 60, 150 (2011)"
    ),
    "Shirts and Chodera 2008": (
        "M. R. Shirts and J. D. Chodera, Journal of Chemical Physics 129, 124105 (2008)"
    ),
    "Skilling 2006": "J. Skilling, Bayesian Analysis 1, 833 (2006)",
}
_ALGORITHMS = {
    "pamc": "population annealing (Hukushima and Iba 2003)",
    "exchange": "replica exchange Monte Carlo (Hukushima and Nemoto 1996)",
}
_RECYCLING = (
    "All the points that the sampler proposed, accepted or not, were used as an importance sample "
    "(Schuster and Klebanov 2021)"
)
_ESTIMATORS = {
    "ladder": (
        "The partition function is the product of the sampler's ratios between neighbouring "
        "temperatures."
    ),
    "anchored_ladder": (
        f"{_RECYCLING} at the higher temperatures, and the sampler's ratios between neighbouring "
        "temperatures at the lower ones."
    ),
    "recycled": f"{_RECYCLING}.",
    "recycled_with_surface": (
        f"{_RECYCLING}, with a polynomial fitted to the objective function as a control variate."
    ),
    "gaussian_peak_surface": (
        "A polynomial was fitted to the objective function at the points that the sampler proposed "
        "around its minimum, and was integrated numerically."
    ),
    "mesh_sum": "The likelihood was summed over the nodes of the mesh that the sampler evaluated.",
    "integration": (
        "Starting from these runs and from the prior, the minima of the objective function were "
        "sought, and the likelihood was integrated by adaptive importance sampling (Owen and Zhou "
        "2000), with {evaluations:,} new evaluations in all."
    ),
    "smc": (
        "The evidence is the sampler's normalising constant. Its error is the larger of those from "
        "the incremental weights and, where they were recorded, from the particles' ancestors (Lee "
        "and Whiteley 2018)."
    ),
    "harmonic_mean": "The harmonic mean of the likelihood was used (Newton and Raftery 1994).",
    "gelfand_dey": (
        "The draws after the burn-in were treated as one sample, to which the estimator of Gelfand "
        "and Dey (1994) was applied, with a reference density fitted to the draws."
    ),
    "bridge": (
        "The draws after the burn-in were compared with new evaluations of the posterior by bridge "
        "sampling (Meng and Wong 1996)."
    ),
    "stepping_stones": "The sampler's own stepping-stone sums were used (Xie et al. 2011).",
    "mbar": (
        "The draws after the burn-in of each power were combined by the multistate Bennett "
        "acceptance ratio (Shirts and Chodera 2008), with an error that allows for autocorrelation."
    ),
    "nested_sampling": (
        "The likelihood was integrated over the prior mass by the trapezoid rule. The error is "
        "that which the random shrinkage of the prior mass causes."
    ),
}
_OBJECTIVES = {
    "squares": "the objective function was the weighted sum of their squared residuals",
    "root": "the objective function was the square root of the sum of their squared residuals",
}


def paragraph(summary: Data, setting: Data) -> str:
    """`setting` is from `evidence.summary.describe_setting`."""
    count = summary["runs"]
    known = (_ALGORITHMS[name] for name in setting["algorithms"] if name in _ALGORITHMS)
    runs = f"{count:,} runs" if count > 1 else "one run"
    sampler = KINDS[summary["kind"]].sampler.format(algorithm=" and ".join(known) or "a sampler")
    evaluations = sum(call["evaluations"] for call in summary.get("integrations", []))
    sentences = [
        f"The model evidence was computed with mevid {__version__} from {runs} of {sampler}.",
        *_model(summary, setting),
        _ESTIMATORS.get(summary["method"], "").format(evaluations=evaluations),
        *_checks(summary, setting),
        *_result(summary),
    ]
    text = " ".join(filter(None, sentences)).replace("+/-", "±")
    # A citation can have its year in brackets of its own.
    cited = [key for key in _REFERENCES if key in text.replace(" (", " ")]
    references = (wrapped(f"{_REFERENCES[key]}.", "- ") for key in sorted(cited))
    return printable("\n".join([wrapped(text), "", "References", *references]))


def _model(summary: Data, setting: Data) -> list[str]:
    if "objective" not in summary:
        return []
    sentences = ["The prior was uniform over the region that the sampler searched."]
    if summary["objective"] in _OBJECTIVES:
        sentences.append(
            f"The {setting['ndata']:,} data points were taken to have Gaussian noise of unknown "
            f"size, and {_OBJECTIVES[summary['objective']]}. The evidence is given at the noise "
            "level that maximises it."
        )
    else:
        sentences.append("The objective function was minus the log likelihood.")
    if setting["groups"]:
        sentences.append(
            f"The groups of parameters {one_line(setting['groups'])} can swap places, and all "
            "their orders were counted."
        )
    return sentences


def _checks(summary: Data, setting: Data) -> list[str]:
    sentences = []
    if summary.get("r_hat") is not None and summary["ess_bulk"] is not None:
        sentences.append(
            f"The largest R-hat was {summary['r_hat']:.3f}, and the least effective sample size "
            f"was {summary['ess_bulk']:,.0f} (Vehtari et al. 2021)."
        )
    if setting["normalised"]:
        sentences.append("The logged density was taken to keep all of its constants.")
    if summary["spread"] is not None and "runs_alone" not in summary:
        sentences.append(
            f"The runs were pooled. Their own estimates have a standard deviation of "
            f"{summary['spread']:.2g}."
        )
    return sentences


def _result(summary: Data) -> list[str]:
    if summary["log_evidence"] is None:
        return ["These runs give no evidence."]
    value = with_error(summary["log_evidence"], summary["error"])
    sentences = [f"The natural logarithm of the evidence is {value} (one standard error)."]
    if noise := noise_levels(summary):
        sentences.append(f"The standard deviation of the noise is {noise}.")
    if not summary["reliable"]:
        sentences.append("This estimate did not pass mevid's checks, and is UNRELIABLE.")
        if summary["lower_bound"] is not None:
            bound = f"{summary['lower_bound']:.2f}"
            sentences.append(f"With 95% confidence, the true value is above {bound}.")
    return sentences
