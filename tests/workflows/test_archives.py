"""No file that holds something else is replaced unasked."""

from helpers import cli, seeds


def test_an_archive_is_not_replaced_unasked(archive):
    before = archive.read_bytes()
    assert "--force" in cli("ingest", seeds("poly4")[0], status=1).stderr
    cli("ingest", seeds("poly4")[0], "-o", "other.nc")
    assert "would be lost" in cli("compute", "other.nc", "-n", 40, "-o", archive, status=1).stderr
    assert archive.read_bytes() == before


def test_text_and_other_results_do_not_replace_an_archive(archive):
    before = archive.read_bytes()
    cli("ingest", *seeds("poly3"), "-o", "plain.nc")
    cli("compute", "plain.nc", "-n", 40)
    for arguments in (
        ["export", "plain.nc", "-o"],
        ["compute", "plain.nc", "-o"],
        ["evidence", "-n", 40, *seeds("poly3"), "-f"],
    ):
        assert "would be lost" in cli(*arguments, archive, status=1).stderr
    assert archive.read_bytes() == before
