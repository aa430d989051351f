"""The command gives the answers of R, scikit-learn and the literature on public data sets.

Expected figures are read by key, so one that goes missing fails its test.
"""

import json
from functools import cache

import pytest
from typer.testing import CliRunner

from beyondchance.cli import app

# Each model's file, its options, and the ending of its keys among the known answers.
MODELS = {
    "two_class": (
        "two_class_example.csv",
        "--truth truth --pred predicted --score Class1 --positive Class1",
        "",
    ),
    "pathology": ("pathology.csv", "--truth pathology --pred scan --positive abnorm", ""),
    "hpc": (
        "hpc_cv.csv",
        "--truth obs --pred pred --score VF --score F --score M --score L --by Resample",
        "",
    ),
    "logit": (
        "german_credit_scores.csv",
        "--truth Class --pred pred_logit --score p_bad_logit --positive Bad",
        "_logit",
    ),
    "tree": (
        "german_credit_scores.csv",
        "--truth Class --pred pred_tree --score p_bad_tree --positive Bad",
        "_tree",
    ),
}
SCORES = {"two_class": "Class1", "logit": "p_bad_logit", "tree": "p_bad_tree"}
TABLES = [
    "cohen1960.csv",
    "fleiss_cohen_everitt1969.csv",
    "sas_example.csv",
    "sexual_fun.csv",
    "gwet_abstractors.csv",
    "gwet_diagnosis.csv",
]
KAPPAS = {"unweighted": "kappa", "linear": "kappa_linear", "quadratic": "kappa_quadratic"}
COEFFICIENTS = {
    "cohen": "kappa",
    "scott": "scott_pi",
    "gwet": "gwet_ac1",
    "brennan_prediger": "pabak",
}
PER_CLASS = {"Precision": "precision", "Recall": "recall", "Specificity": "specificity", "F1": "f1"}


def computed(number):
    assert isinstance(number, int | float)  # or a null would match an undefined value
    return pytest.approx(number, rel=0, abs=1e-9)


def printed(number, digits):
    return pytest.approx(number, rel=0, abs=0.5 * 10**-digits)


@cache
def run(path, *options):
    outcome = CliRunner().invoke(app, ["evaluate", str(path), *options, "--json"])
    assert outcome.exit_code == 0, outcome.output
    return json.loads(outcome.stdout)


def value(result, name):
    return result["metrics"][name]["value"]


def value_and_se(result, name):
    return value(result, name), result["metrics"][name]["se"]


def known_answers(folder):
    return json.loads((folder / "expected.json").read_text(encoding="utf-8"))


@pytest.fixture
def predictions(reference_data):
    """For a model: what the command says, and the known answers."""

    def load(model):
        file, options, ending = MODELS[model]
        known = known_answers(reference_data / "predictions")[file]
        known |= {key: known[key + ending] for key in ("caret", "kappa", "sklearn_labels")}
        order = ["--ordinal", "--labels", ",".join(known["caret"]["labels"])]
        return run(reference_data / "predictions" / file, *options.split(), *order), known

    return load


@pytest.fixture
def tables(reference_data):
    """For a table of counts: what the command says, and the known answers."""
    folder = reference_data / "tables"

    def load(file, weights=None):
        known, options = known_answers(folder)[file], []
        if weights:
            options = ["--kappa-weights", str(folder / known[weights]["weights_file"])]
        return run(folder / file, "--counts", "--ordinal", *options), known

    return load


def assert_kappas_match_vcd(result, known):
    for ending in ("", "_linear", "_quadratic"):
        expected = computed(known[f"kappa{ending}"]), computed(known[f"se{ending}"])
        assert value_and_se(result, f"kappa{ending}") == expected, ending


@pytest.mark.parametrize("model", MODELS)
def test_kappas_of_predictions_match_vcd(predictions, model):
    result, known = predictions(model)
    assert_kappas_match_vcd(result, known["kappa"])


@pytest.mark.parametrize("model", MODELS)
def test_label_metrics_match_scikit_learn(predictions, model):
    result, known = predictions(model)
    expected = {k: computed(v) for k, v in known["sklearn_labels"].items() if k != "source"}
    assert len(expected) >= 12
    assert {name: value(result, name) for name in expected} == expected


@pytest.mark.parametrize("model", MODELS)
def test_the_table_and_each_class_match_caret(predictions, model):
    result, known = predictions(model)
    caret = known["caret"]
    assert result["labels"] == caret["labels"]
    assert result["confusion"] == caret["confusion_rows_true"]
    assert value(result, "accuracy") == computed(caret["Accuracy"])
    assert value(result, "kappa") == computed(caret["Kappa"])
    by_class = caret["by_class"] if model == "hpc" else {caret["positive"]: caret["by_class"]}
    assert len(by_class) == (4 if model == "hpc" else 1)
    for label, expected in by_class.items():
        own = result["per_class"][label]
        assert own["support"] / result["n"] == computed(expected["Prevalence"])
        for theirs, ours in PER_CLASS.items():
            assert own[ours]["value"] == computed(expected[theirs]), (label, ours)


@pytest.mark.parametrize("model", ["pathology", *SCORES])
def test_the_positive_class_matches_caret(predictions, model):
    result, known = predictions(model)
    expected = known["caret"]["by_class"]
    names = PER_CLASS | {"Neg Pred Value": "npv", "Balanced Accuracy": "balanced_accuracy"}
    for theirs, ours in names.items():
        assert value(result, ours) == computed(expected[theirs]), ours
    assert value(result, "false_positive_rate") == computed(1 - expected["Specificity"])


@pytest.mark.parametrize(("model", "score"), SCORES.items())
def test_auc_and_ks_match_r(predictions, model, score):
    result, known = predictions(model)
    area, se = known[f"auc_{score}"]["auc"], known[f"auc_{score}"]["variance"] ** 0.5
    assert value_and_se(result, "roc_auc") == (computed(area), computed(se))
    assert value(result, "gini") == computed(2 * area - 1)
    assert value(result, "ks") == computed(known[f"ks_{score}"]["ks"])


@pytest.mark.parametrize(("model", "score"), SCORES.items())
def test_score_metrics_match_scikit_learn(predictions, model, score):
    result, known = predictions(model)
    expected = known[f"sklearn_{score}"]
    assert value(result, "roc_auc") == computed(expected["auc"])
    for name in ("average_precision", "ks", "brier", "log_loss"):
        assert value(result, name) == computed(expected[name]), name
    codes = [finding["code"] for finding in result["findings"]]
    assert ("certain_and_wrong" in codes) == bool(expected.get("n_certain_and_wrong"))


def test_two_class_example_matches_yardstick(predictions):
    result, known = predictions("two_class")
    assert value(result, "roc_auc") == computed(known["yardstick"]["auc"])
    for name in ("average_precision", "brier", "log_loss"):
        assert value(result, name) == computed(known["yardstick"][name]), name
    for theirs, ours in {"accuracy": "accuracy", "kappa": "kappa", "auc": "roc_auc"}.items():
        assert value(result, ours) == printed(known["readme"][theirs], 3)


def test_pathology_matches_yardsticks_own_tests(predictions):
    result, known = predictions("pathology")
    expected = known["yardstick_test_suite"]
    assert value(result, "recall") == computed(expected["sensitivity"])
    # That figure is cut off after five digits, not rounded.
    assert 0 <= value(result, "precision") - expected["ppv"] < 1e-5


def test_a_probability_per_class_matches_r_and_scikit_learn(predictions):
    result, known = predictions("hpc")
    scikit, yardstick = known["sklearn_scores"], known["yardstick"]
    for name, expected in [
        ("roc_auc_ovo", known["hand_till"]["auc"]),
        ("roc_auc_ovo", scikit["hand_till_auc"]),
        ("roc_auc_ovo", yardstick["hand_till_auc"]),
        ("roc_auc_ovr", scikit["auc_ovr_macro"]),
        ("log_loss", scikit["log_loss"]),
        ("log_loss", yardstick["log_loss"]),
        ("brier", scikit["brier_sum_over_classes"]),
        ("brier", 2 * yardstick["brier_halved"]),
        ("mcc", yardstick["mcc"]),
    ]:
        assert value(result, name) == computed(expected), name
    by_size = sum(own["support"] * own["roc_auc"]["value"] for own in result["per_class"].values())
    assert by_size / result["n"] == computed(scikit["auc_ovr_weighted"])
    for name in ("precision_macro", "precision_micro"):
        assert value(result, name) == printed(known["readme"][name], 3)


def test_each_fold_matches_yardstick(predictions):
    result, known = predictions("hpc")
    areas = {fold: value(own, "roc_auc_ovo") for fold, own in result["segments"].items()}
    exact, rounded = (known[key]["hand_till_auc_by_fold"] for key in ("yardstick", "readme"))
    assert len(areas) == 10
    assert areas == {fold: computed(area) for fold, area in exact.items()}
    assert areas == {fold: printed(area, 3) for fold, area in rounded.items()}


@pytest.mark.parametrize("file", TABLES)
def test_kappas_of_tables_match_vcd_and_statsmodels(tables, file):
    result, known = tables(file)
    assert_kappas_match_vcd(result, known["vcd"])
    statsmodels = known["statsmodels"]
    assert result["n"] == statsmodels["n"]
    assert value(result, "kappa_max") == computed(statsmodels["unweighted"]["kappa_max"])
    for weighting, name in KAPPAS.items():
        expected = statsmodels[weighting]
        assert value_and_se(result, name) == (computed(expected["kappa"]), computed(expected["se"]))


@pytest.mark.parametrize("file", TABLES)
def test_agreement_coefficients_match_irrcac(tables, file):
    result, known = tables(file)
    expected = {ours: known["irrcac"]["unweighted"][key] for key, ours in COEFFICIENTS.items()}
    expected |= {ours: known["irrcac"][key]["cohen"] for key, ours in KAPPAS.items()}
    for name, own in expected.items():
        assert value_and_se(result, name) == (computed(own["value"]), computed(own["se"])), name


@pytest.mark.parametrize("file", TABLES)
def test_disagreement_matches_differ(tables, file):
    result, known = tables(file)
    for part in ("quantity", "allocation"):
        assert value(result, f"{part}_disagreement") == computed(known["pontius"][part])
    assert 1 - value(result, "accuracy") == computed(known["pontius"]["total"])


@pytest.mark.parametrize(
    ("file", "source"),
    [
        ("cohen1960.csv", "weighted"),
        ("cohen1960.csv", "weighted_asymmetric"),
        ("cohen1960.csv", "weighted_statsmodels"),
        ("fleiss_cohen_everitt1969.csv", "weighted"),
        ("fleiss_cohen_everitt1969.csv", "weighted_statsmodels"),
    ],
)
def test_kappa_with_a_file_of_weights(tables, file, source):
    result, known = tables(file, weights=source)
    expected = computed(known[source]["kappa"]), computed(known[source]["se"])
    assert value_and_se(result, "kappa_weighted") == expected


@pytest.mark.parametrize("source", ["weighted", "weighted_asymmetric"])
def test_cohens_published_kappas(tables, source):
    result, known = tables("cohen1960.csv", weights=source)
    assert value(result, "kappa") == printed(known["paper"]["kappa"], 3)
    assert value(result, "kappa_weighted") == printed(known["paper"][f"kappa_{source}"], 3)


@pytest.mark.parametrize("weighting", ["unweighted", "linear"])
def test_the_sas_printout(tables, weighting):
    result, known = tables("sas_example.csv")
    expected = known["sas"][weighting]
    assert value_and_se(result, KAPPAS[weighting]) == (
        printed(expected["kappa"], 4),
        printed(expected["se"], 4),
    )


def test_gwets_published_coefficients(tables):
    result, known = tables("gwet_abstractors.csv")
    expected = {ours: known["vignette"]["unweighted"][key] for key, ours in COEFFICIENTS.items()}
    expected["kappa_quadratic"] = known["vignette"]["quadratic"]["cohen"]
    for name, own in expected.items():
        assert value_and_se(result, name) == (printed(own["value"], 7), printed(own["se"], 8)), name
