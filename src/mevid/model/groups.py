"""Groups of exchangeable parameters as text, such as `a1,b1/a2,b2`."""

from collections.abc import Iterable

NO_GROUPS = "none"


def format_groups(groups: Iterable[Iterable[str]]) -> str:
    return "/".join(",".join(group) for group in groups)


def parse_groups(text: str) -> list[list[str]]:
    if text.strip().lower() in ("", NO_GROUPS):
        return []
    return [[name.strip() for name in group.split(",")] for group in text.split("/")]
