"""The models and the study that release 0.1 saved still open, with nothing lost."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

import beyondchance as bc

RELEASE = Path(__file__).parents[1] / "fixtures" / "release_0_1"
EXPECTED = json.loads((RELEASE / "expected.json").read_text())
PROBABILITIES = EXPECTED["probabilities_of_first_25_rows"]


def description(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("model.json"))


@pytest.mark.parametrize("name", PROBABILITIES)
def test_a_model_opens_whole(name):
    model, saved = bc.load_model(RELEASE / name), description(RELEASE / name)
    if name == "smiles.model":
        rows, labels, positive, features = "molecules.csv", [0, 1], 1, ["smiles"]
    else:
        rows, labels, positive = "loans.csv", ["bad", "good"], "bad"
        features = ["income", "debt", "region"]
    assert (model.labels, model.positive, model.features) == (labels, positive, features)
    assert model.score.to_dict() == saved["score"]
    for field in ("threshold", "metric", "params", "versions"):
        assert getattr(model, field) == saved[field]
    assert_allclose(model.predict_proba(RELEASE / rows)[:25], PROBABILITIES[name], atol=1e-6)
    is_positive = [row[labels.index(positive)] >= saved["threshold"] for row in PROBABILITIES[name]]
    assert (model.predict(RELEASE / rows)[:25] == positive).tolist() == is_positive


@pytest.mark.parametrize("name", ["logistic.model", "smiles.model"])
def test_a_model_that_is_saved_again_has_the_same_description(name, tmp_path):
    bc.load_model(RELEASE / name).save(tmp_path / name)
    before, after = description(RELEASE / name), description(tmp_path / name)
    assert_allclose(after.pop("check_outputs"), before.pop("check_outputs"))
    assert after == before


def test_the_study_resumes_with_its_trials(tmp_path):
    study = shutil.copy(RELEASE / "loans.study", tmp_path)
    options = {"positive": "bad", "model": "logistic", "cv": 3, "trials": 4, "study": study}
    result = bc.tune(y="status", data=RELEASE / "loans.csv", **options)
    assert result.trials[:3] == EXPECTED["study"]["trials"]
    assert len(result.trials) == 4
    assert Path(study).read_bytes().startswith((RELEASE / "loans.study").read_bytes())
