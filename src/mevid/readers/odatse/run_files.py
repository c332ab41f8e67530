"""Recognising an ODAT-SE run folder, or a file from one that says nothing alone."""

from functools import partial
from pathlib import Path

from mevid.readers.options import ReadOptions
from mevid.readers.recognition import (
    NOT_A_FOLDER,
    Answer,
    Claim,
    Likeness,
    Objection,
    Together,
    claim_folder_of_runs,
)
from mevid.readers.source import Source

_LONE_FILES = {
    r"step\W+walker\W+(beta|T)\W+fx": "ODAT-SE's result.txt or trial.txt. Give the run's folder",
    r"\A# (beta|T) = \S+\n\d+ \d+ ": "an exchange run's result_T file. Give the run's folder",
    r"Tindex\W+beta\W+walker": "ODAT-SE's weight.txt. Give the run's folder",
    r"\$3: participation ratio": "ODAT-SE's pr.txt. Give the fx.txt beside it",
    r"\Anprocs = .*\nrank = ": "ODAT-SE's best_result.txt. Give the fx.txt beside it",
    # A bracket at the start of a line. With ^, the search would stop at every character.
    r"\[(?<!.\[)(base|algorithm)\]": "ODAT-SE's input.toml. Give the folder that holds it",
}


def examine(source: Source, options: ReadOptions) -> Answer:
    if source.is_text and (sort := source.look_up_top(_LONE_FILES)):
        return Objection(Likeness.CERTAIN, f"this is {sort} instead")
    if not source.is_folder:
        return NOT_A_FOLDER
    # Importing these would slow the start of every command that reads only files.
    from mevid.readers.odatse import locate, without_logs

    locator = locate.locator_of(options.reading) if options.reading else locate.Locator()
    if located := locator.locate(Path(source.path)):
        if not located.ranks:
            together = Together(without_logs.read_many, located)
            return Claim(Likeness.CERTAIN, partial(without_logs.read, located), together)
        from mevid.readers.odatse import folder

        return Claim(Likeness.CERTAIN, partial(folder.read, located))
    if inner := locate.runs_in(Path(source.path)):
        return claim_folder_of_runs(source.path, inner)
    return Objection(
        Likeness.CONTAINER,
        "holds no fx.txt, no 0/result.txt and no folders with these, so it is no ODAT-SE run of "
        "PAMC or exchange Monte Carlo. Give a run's output folder, or another sampler's files",
    )
