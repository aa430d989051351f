"""Published land-cover results and those of R packages, from the library and the command."""

import json

import numpy as np
import pytest

import beyondchance as bc

KEYS = {
    "k_prob": "kappa_prob",
    "k_loc": "kappa_loc",
    "k_multinomial": "multinomial_kappa",
    **{name: f"multinomial_{name}" for name in ("po", "pe", "pmax")},
}
PONTIUS = {x: f"{x}_disagreement" for x in ("quantity", "allocation", "exchange", "shift")}


@pytest.fixture
def known(reference_data, command, monkeypatch):
    """Go to a folder of the reference data, and read its answers."""

    def enter(folder):
        monkeypatch.chdir(reference_data / folder)
        return json.loads((reference_data / folder / "expected.json").read_text())

    return enter


def assert_metrics(output, expected, keys, tolerance=1e-9):
    found = {key: output["metrics"][name]["value"] for key, name in keys.items()}
    assert found == pytest.approx({key: expected[key] for key in keys}, abs=tolerance)


def assert_survey(output, expected, total):
    for field, suffix in (("value", ""), ("se", "_se")):
        overall = output["metrics"]["accuracy"][field]
        assert overall == pytest.approx(expected[f"overall_accuracy{suffix}"], abs=1e-9)
        for key, name in (("users_accuracy", "precision"), ("producers_accuracy", "recall")):
            found = {label: own[name][field] for label, own in output["per_class"].items()}
            assert found == pytest.approx(expected[key + suffix], abs=1e-9)
        shares = {label: own[field] / total for label, own in output["areas"].items()}
        assert shares == pytest.approx(expected[f"area_proportion{suffix}"], abs=1e-9)
    cells = np.transpose(output["confusion"]) / total
    assert cells == pytest.approx(np.array(expected["proportions_rows_map"]), abs=1e-9)


@pytest.mark.parametrize("case", range(1, 7))
def test_the_six_cases_of_douma(known, command, case):
    paths = f"case{case}_obs.csv", f"case{case}_pred.csv"
    exact = known("landcover")[paths[1]]["exact"]
    assert_metrics(command["maps"].json(" ".join(paths)), exact, KEYS)
    observed, predicted = (np.loadtxt(path, delimiter=",", skiprows=1) for path in paths)
    assert bc.multinomial_kappa(observed, predicted) == pytest.approx(
        exact["k_multinomial"], abs=1e-9
    )


def test_the_map_of_douma(known, command):
    pytest.importorskip("rasterio")
    expected = known("landcover")["modelled.tif"]
    output, contents = command["maps"].json("observed.tif modelled.tif"), expected["contents"]
    assert_metrics(output, expected["vignette"], KEYS, 1e-6)
    assert_metrics(output, expected["r_package"], KEYS, 1e-6)
    for key, name in (("after_argmax", "most_likely"), ("always_broadleaf", "majority")):
        assert_metrics(
            output, expected[f"r_package_{key}"], {"k_multinomial": f"multinomial_kappa_{name}"}
        )
    scores = {
        "log_loss": "log_loss",
        "brier_sum_over_classes": "brier",
        "hand_till_auc": "roc_auc_ovo",
    }
    assert_metrics(output, expected["probability_scores"], scores, 1e-6)
    assert (output["n"], output["dropped"]) == (contents["n_valid"], contents["n_nodata"])
    assert output["labels"] == contents["classes"]
    assert np.sum(output["confusion"], axis=1).tolist() == contents["observed_counts"]
    assert "kappa_prob_unreadable" in [finding["code"] for finding in output["findings"]]


def test_the_class_maps_of_douma(known):
    pytest.importorskip("rasterio")
    expected = known("landcover")["modelled_classes.tif"]
    output = bc.evaluate_maps("observed_classes.tif", "modelled_classes.tif").to_dict()
    assert output["confusion"] == expected["confusion"]["confusion_rows_true"]
    assert_metrics(output, expected["kappa"] | expected["pontius"], PONTIUS | {"kappa": "kappa"})
    # R takes the cells to be independent.
    assert output["metrics"]["kappa"]["se"] > 5 * expected["kappa"]["se"]


@pytest.mark.parametrize(
    "sample",
    [
        "olofsson2014_counts.csv --counts --truth-in columns",
        "olofsson2014_samples.csv --truth reference_class --pred map_class --strata map_class",
    ],
)
def test_the_sample_of_olofsson(known, command, sample):
    expected = known("tables")["olofsson2014_counts.csv"]
    output = command.json(
        f"{sample} --strata-sizes olofsson2014_areas.csv --strata-size-column hectares "
        "--interval classical"
    )
    assert_survey(output, expected["mapaccuracy"], 900_000)
    assert_metrics(output, expected["pontius"], PONTIUS)
    margins = {label: own["high"] - own["value"] for label, own in output["areas"].items()}
    assert margins == pytest.approx(expected["paper"]["area_ha_ci95"], abs=1)


def test_the_sample_of_stehman(known, command):
    expected = known("tables")["stehman2014_samples.csv"]["mapaccuracy"]
    output = command.json(
        "stehman2014_samples.csv --truth reference_class --pred map_class --strata stratum "
        "--strata-sizes stehman2014_strata.csv --finite-population"
    )
    assert_survey(output, expected, 100_000)
    design = {
        "strata": "stratum",
        "strata_sizes": "stehman2014_strata.csv",
        "finite_population": True,
    }
    result = bc.evaluate("reference_class", "map_class", data="stehman2014_samples.csv", **design)
    assert result.to_dict() == output


@pytest.mark.parametrize(
    ("key", "sizes"),
    [("unweighted", ""), ("area_weighted", "--strata-sizes pontius_matrix_areas.csv")],
)
def test_the_matrix_of_pontius(known, command, key, sizes):
    expected = known("tables")["pontius_matrix_counts.csv"][key]
    output = command.json(f"pontius_matrix_counts.csv --counts --truth-in columns {sizes}")
    assert_metrics(output, expected, PONTIUS)
