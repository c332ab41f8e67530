"""mevid's own output, which is recognised only so that it can be refused by name."""

from mevid.model.kinds import KINDS
from mevid.readers.options import ReadOptions
from mevid.readers.recognition import Likeness, Objection
from mevid.readers.source import Source
from mevid.support.spelling import argument, step

_TEXTS = {
    r"\$3: (average )?model_evidence": (
        "the model evidence text output of mevid or odatse_plt_model_evidence. Give the fx.txt"
    ),
    rf'\A"run","({"|".join(kind.row_dim for kind in KINDS.values())})",': (
        "a CSV table that mevid exported. Give the sampler's own output"
    ),
    r"\A(\\begin\{tabular\}.*\s+\\hline\s+|\| )?(run|model)\b.*\blog[ _]evidence\b.*\breliable\b": (
        "a table of results that mevid wrote. Give the sampler's own output"
    ),
}


def examine(source: Source, options: ReadOptions) -> Objection:
    if source.is_hdf5 and "mevid_format" in source.hdf5.ncattrs():
        return Objection(
            Likeness.CERTAIN,
            "this is a mevid archive (netCDF), not a sampler's output. Use it with "
            f"{step('compute')} or {step('show')}, or add to it with {argument('append_to')}",
        )
    if source.is_text and (sort := source.look_up_top(_TEXTS)):
        return Objection(Likeness.CERTAIN, f"this is {sort} instead")
    return Objection(Likeness.NONE, "is not mevid's own output")
