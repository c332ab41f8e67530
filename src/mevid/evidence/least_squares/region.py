"""The ranges and constraints of ODAT-SE runs, from the settings that the archive holds."""

from contextlib import suppress
from pathlib import Path

from mevid.estimators.common.region import Region
from mevid.model.runs import Runs
from mevid.support.errors import MevidError


def stated_region(runs: Runs) -> Region | None:
    from mevid.readers.odatse import settings

    for text in filter(None, runs.optional("input_text")):
        with suppress(MevidError):
            parsed = settings.parse(text.encode(), Path("input.toml"))
            if parsed and parsed.region and len(parsed.region.lower) == len(runs["parameter"]):
                return parsed.region
    return None
