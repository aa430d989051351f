"""Small synthetic data to learn from."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

FAMILIES = ["logistic", "forest", "boosting", "xgboost"]
VERSION_1 = Path(__file__).parent / "fixtures" / "version_1.model"
RINGS = [
    *("c1ccccc1", "c1ccncc1", "c1ccsc1", "c1ccoc1", "C1CCCCC1", "C1CCCC1"),
    *("C1CCOCC1", "C1CCNCC1", "c1ccc2ccccc2c1", "C1CC1"),
]
CHAINS = {"C": "off", "CC": "off", "CCC": "off", "OC": "on", "OCC": "on", "OCCC": "on"}


def numbers(n=90, labels=("no", "yes"), signal=1.5):
    """Three columns, of which the first rises with the class."""
    rng = np.random.default_rng(0)
    truth = rng.permutation(np.arange(n) % len(labels))
    X = rng.normal(size=(n, 3))
    X[:, 0] += signal * truth
    return X, np.array(labels)[truth]


def loans(n=120):
    """Numbers and text, both with blanks, and the class in `outcome`."""
    rng = np.random.default_rng(0)
    income, home = rng.normal(50, 10, n).round(1), rng.choice(["own", "rent", "free"], n)
    insured = rng.random(n) < 0.5
    risk = (50 - income) / 10 + 2 * (home == "rent") - insured + rng.normal(0, 0.7, n)
    frame = pd.DataFrame({"income": income, "home": home, "insured": insured})
    frame.loc[3::17, "income"] = frame.loc[5::19, "home"] = None
    return frame.assign(outcome=np.where(risk > 0.3, "bad", "good"))


def by_name():
    """A pipeline for `loans` that picks its columns by name."""
    columns = make_column_transformer(
        (SimpleImputer(), ["income"]), (OneHotEncoder(handle_unknown="ignore"), ["home", "insured"])
    )
    return make_pipeline(columns, LogisticRegression(max_iter=1_000))


def molecules():
    """Six molecules on each ring. Those with a hydroxyl group are on."""
    smiles = [chain + ring for ring in RINGS for chain in CHAINS]
    return smiles, list(CHAINS.values()) * len(RINGS)


def message(result, code):
    """What the finding with this code says."""
    (text,) = (finding.message for finding in result.findings if finding.code == code)
    return text


def python(script, *arguments):
    """Start a new process."""
    words = [sys.executable, "-c", script, *map(str, arguments)]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen(words, text=True, **pipes)
