"""The files of RevBayes, BEAST and MrBayes, against what those programs printed."""

import gzip
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import cli, warnings_of, write_chain
from make_power_files import OBSERVATIONS
from power_runs import POWERS, exact_log_z, exact_stones, write_revbayes
from sampler_files import SAMPLERS, is_right
from scipy import stats

import mevid

pytestmark = pytest.mark.filterwarnings("ignore::mevid.MevidWarning")
STONES = exact_stones()


def printed(program):
    return json.loads((SAMPLERS / program / "printed.json").read_text())


def result_of(paths, **options):
    return mevid.compute(mevid.ingest(paths), **options)


def has_no_evidence(result):
    values = [result.pooled_log_evidence, *result.log_evidence_stepping_stones]
    return bool(np.isnan(values).all() and not result.pooled_reliable)


def copy_of(program):
    return Path(shutil.copytree(SAMPLERS / program, program))


def revbayes_stones(stem="out", stones=STONES):
    pairs = enumerate(zip(POWERS, stones, strict=True), 1)
    return [write_revbayes(f"{stem}_stone_{n}.p", [power], [stone]) for n, (power, stone) in pairs]


@pytest.mark.parametrize("name", ["plain.log", "generalised.log"])
def test_beast_1(name):
    result = result_of(SAMPLERS / "beast1" / name)
    for method, value in printed("beast1")[name].items():
        assert result[f"log_evidence_{method}"].item() == pytest.approx(value, abs=1e-12)
    assert is_right(result, stats.multivariate_normal.logpdf(OBSERVATIONS, cov=np.eye(8) + 9))


def test_beast_1_in_several_files_is_one_run():
    lines = (SAMPLERS / "beast1/plain.log").read_text().splitlines(keepends=True)
    Path("part1.log").write_text("".join(lines[:604]))
    Path("part2.log").write_text("".join(lines[:4] + lines[604:]))
    expected = printed("beast1")["plain.log"]["stepping_stones"]
    result = result_of(["part2.log", "part1.log"])
    assert result.log_evidence_stepping_stones.item() == pytest.approx(expected, abs=1e-12)
    assert has_no_evidence(result_of("part1.log"))


@pytest.mark.parametrize("pattern", [".", "step*", "step*/likelihood.log"])
@pytest.mark.parametrize("burn_in", [None, "50%"])
def test_beast_2_however_it_is_named(pattern, burn_in):
    root = SAMPLERS / "beast2"
    result = result_of(root if pattern == "." else list(root.glob(pattern)), burn_in=burn_in)
    expected = printed("beast2")["stepping_stones"]
    assert result.log_evidence_stepping_stones.item() == pytest.approx(expected, abs=5e-7)
    assert result.run.item() == "beast2"


def test_beast_2_records_the_settings_that_gave_its_powers():
    settings = copy_of("beast2") / "step3/beast.xml"
    mevid.save(result_of("beast2"), "runs.nc")
    settings.write_text(settings.read_text().replace('beta="0.3', 'beta="0.4'))
    assert "step3/beast.xml has changed" in "".join(mevid.verify("runs.nc", sources=True))


def rewrite(path, old, new):
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (shutil.rmtree, r"missing \(step5\)"),
        (lambda step: (step / "likelihood.log").unlink(), "step5: has no likelihood.log"),
        (lambda step: (step / "beast.xml").unlink(), "step5: has no beast.xml"),
        (lambda step: (step / "beast.xml").write_text(""), "no step"),
        (lambda step: rewrite(step / "beast.xml", ".PathS", ".PairedPathS"), "PairedPath"),
        (lambda step: rewrite(step / "beast.xml", 'beta="', 'beta="$'), "no power"),
        (lambda step: rewrite(step / "beast.xml", "beta=", "other="), "the same power"),
    ],
)
def test_a_damaged_step_of_beast_2_is_named(damage, words):
    damage(copy_of("beast2") / "step5")
    with pytest.raises(mevid.MevidError, match=words):
        mevid.ingest("beast2")


def test_a_part_of_beast_2_is_no_evidence():
    shutil.rmtree(copy_of("beast2") / "step11")
    assert has_no_evidence(result_of("beast2"))
    trace = write_chain("beast2/step2/trace.log", {"Sample": range(500), "likelihood": STONES[0]})
    for path, words in {"beast2/step0": "one stone", trace: "holds all the steps"}.items():
        with pytest.raises(mevid.MevidError, match=words):
            mevid.ingest(path)


@pytest.mark.parametrize("pattern", ["two_runs.ss", "*.p", "*run2.p", "two_runs.*"])
def test_mrbayes_however_it_is_named(pattern):
    result = result_of(sorted((SAMPLERS / "mrbayes").glob(pattern)))
    values = [*result.log_evidence_stepping_stones, result.pooled_log_evidence]
    assert values == pytest.approx(list(printed("mrbayes")["two_runs.ss"].values()), abs=0.005)
    assert result.pooled_error >= abs(values[0] - values[1]) / 2


def test_one_run_of_mrbayes_has_no_error():
    result = result_of(SAMPLERS / "mrbayes/from_prior.ss")
    expected = printed("mrbayes")["from_prior.ss"]["1"]
    assert result.pooled_log_evidence == pytest.approx(expected, abs=0.005)
    assert np.isnan(result.pooled_error) and not result.pooled_reliable


@pytest.mark.parametrize("name", ["two_runs.ss", "from_prior.ss"])
def test_mrbayes_with_a_step_missing(name):
    lines = (SAMPLERS / "mrbayes" / name).read_text().splitlines(keepends=True)
    for kept in (8, 9, 10, len(lines) - 1):
        Path(name).write_text("".join(lines[:kept]))
        assert has_no_evidence(result_of(name))
    Path(name).write_text("".join(lines[:10] + lines[11:]))
    with pytest.raises(mevid.MevidError, match="step 4 is missing"):
        mevid.ingest(name)
    assert has_no_evidence(
        mevid.compute(mevid.ingest(SAMPLERS / "mrbayes" / name).drop_isel(stone=4))
    )


def test_a_chain_of_mrbayes_with_another_id_is_a_chain():
    rewrite(copy_of("mrbayes") / "two_runs.ss", "[ID: ", "[ID: 1")
    assert mevid.ingest("mrbayes/two_runs.run1.p").kind == "posterior"


def test_revbayes_whole_and_in_stones():
    powers = np.append(POWERS[:-1], 2.2e-302)
    whole = result_of(write_revbayes("whole.p", powers, STONES))
    assert is_right(whole, exact_log_z())
    paths = revbayes_stones()
    Path(f"{paths[3]}.gz").write_bytes(gzip.compress(Path(paths[3]).read_bytes()))
    paths[3] += ".gz"
    joined = mevid.ingest(sorted(paths + revbayes_stones("other", exact_stones(seed=1))))
    assert joined.run.values.tolist() == ["other", "out"]
    np.testing.assert_array_equal(joined.stone_log_likelihood.sel(run="out"), STONES)


def test_the_whole_file_and_its_stones_count_once():
    paths = [write_revbayes("out.p", POWERS, STONES), *revbayes_stones()]
    assert result_of(paths).pooled_error == result_of(paths[0]).pooled_error


def test_a_part_of_revbayes_is_no_evidence():
    paths = revbayes_stones()
    assert "one stone" in cli("ingest", paths[0], status=1).stderr
    with pytest.raises(mevid.MevidError, match=r"missing \(stone_4\)"):
        mevid.ingest(paths[:3] + paths[4:])
    assert has_no_evidence(result_of(paths[:-1])) and has_no_evidence(result_of(paths[1:]))
    # RevBayes joins whichever stones it finds.
    result = result_of(write_revbayes("out.p", np.delete(POWERS, 3), np.delete(STONES, 3, 0)))
    assert f"Missing: {POWERS[3]:.6g}" in warnings_of(result) and not result.pooled_reliable


def test_the_monitor_of_a_stone_is_no_posterior():
    columns = {"Iteration": range(500)} | dict.fromkeys(["Posterior", "Likelihood"], STONES[0])
    with pytest.raises(mevid.MevidError, match="monitor of one stone"):
        mevid.ingest(write_chain("model_stone_2.log", columns | {"Prior": 0 * STONES[0]}))


def test_a_running_job_is_replaced_when_it_is_appended_again():
    text = Path(write_revbayes("out.p", POWERS, STONES)).read_text()
    runs = None
    for end in (len(text) // 2, len(text) - 1000, len(text)):
        Path("out.p").write_text(text[:end])
        runs = mevid.ingest("out.p", append_to=runs)
    np.testing.assert_array_equal(runs.stone_log_likelihood, [STONES])
