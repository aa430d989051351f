"""Open a model in XGBoost's own format, which every later version of it reads."""

import json
import re
from typing import Any

# In UBJSON: the key, and then a string with its length in eight bytes.
_INTERCEPTS = re.compile(rb"base_scoreSL.{8}(\[[^\]]*\])", re.DOTALL)


def load_xgboost(content: bytes) -> Any:
    """The classifier, also where it was saved by a later version than the one installed."""
    from xgboost import XGBClassifier, __version__

    estimator = XGBClassifier()
    estimator.load_model(bytearray(content))
    if __version__.startswith("3.0.") and (listed := _INTERCEPTS.search(content)):
        model = json.loads(estimator.get_booster().save_raw("json"))
        _set_intercepts(model["learner"], json.loads(listed[1]))
        estimator = XGBClassifier()
        estimator.load_model(bytearray(json.dumps(model).encode()))
    return estimator


def _set_intercepts(learner: dict[str, Any], intercepts: list[float]) -> None:
    """From 3.1 on there is a list, with one for each class, and 3.0 silently takes it for 0.5."""
    is_single = len(intercepts) == 1
    learner["learner_model_param"]["base_score"] = str(intercepts[0] if is_single else 0)
    if is_single or learner["gradient_booster"]["name"] != "gbtree":
        return
    # Every row reaches one leaf of its class's first tree, so the leaves can carry the intercept.
    booster = learner["gradient_booster"]["model"]
    for code, intercept in enumerate(intercepts):
        tree = booster["trees"][booster["tree_info"].index(code)]
        for node, child in enumerate(tree["left_children"]):
            if child == -1:
                tree["split_conditions"][node] += intercept
