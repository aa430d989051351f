"""A model as one zip file: a JSON description, and the classifier in a form that runs no code."""

import io
import json
import math
import os
import warnings
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from beyondchance._utils.errors import InputError
from beyondchance._utils.extras import need
from beyondchance._utils.messages import quote
from beyondchance.data.classes import Classes
from beyondchance.intervals.estimate import Estimate
from beyondchance.io.output.atomic import write_atomically
from beyondchance.training.data.feature_layout import Layout
from beyondchance.training.estimators.feature_encoding import Encoder
from beyondchance.training.estimators.learners import Fitted
from beyondchance.training.saved_model.input_schema import InputSchema
from beyondchance.training.saved_model.model import Model, installed_versions
from beyondchance.training.saved_model.trust import load_trusted
from beyondchance.validation.features import Feature

FORMAT_VERSION = 1
MAX_UNPACKED = 4 << 30
_MAX_DESCRIPTION = 256 << 20
_DESCRIPTION, _SKOPS, _XGBOOST = "model.json", "estimator.skops", "estimator.ubj"
_TOLERANCE = 1e-5


def save_model(model: Model, path: Path) -> None:
    """Write a model atomically."""
    classes, fitted = model._classes, model._fitted
    description = {
        "format": "beyondchance model",
        "format_version": FORMAT_VERSION,
        "labels": model.labels,
        "positive": classes.positive_label,
        "threshold": model.threshold,
        "metric": model.metric,
        "score": model.score.to_dict(),
        "params": model.params,
        "versions": model.versions,
        "intake": asdict(model._schema),
        "encoder": fitted.encoder and asdict(fitted.encoder),
        "codes": fitted.codes,
        "by_probability": fitted.by_probability,
        "check_rows": model._check_rows,
        "check_outputs": _check_outputs_if_possible(model),
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        members = [(_DESCRIPTION, json.dumps(description, allow_nan=False).encode())]
        for name, member in [*members, _pack(fitted.estimator)]:
            archive.writestr(zipfile.ZipInfo(name), member, zipfile.ZIP_DEFLATED, 1)
    write_atomically(path, content.getvalue())


def _pack(estimator: Any) -> tuple[str, bytes]:
    # XGBoost promises to read its model format in later versions, but not its objects' state.
    # That format leaves out which value stands for a blank.
    kind = f"{type(estimator).__module__}.{type(estimator).__name__}"
    if kind == "xgboost.sklearn.XGBClassifier" and math.isnan(estimator.missing):
        return _XGBOOST, bytes(estimator.get_booster().save_raw("ubj"))
    need("skops")
    import skops.io

    return _SKOPS, skops.io.dumps(estimator)


def _check_outputs(model: Model) -> list[Any]:
    predictions = model._predict_strictly(model._check_rows)
    outputs = (predictions.probabilities, predictions.margin, predictions.predicted)
    return list(next(output for output in outputs if output is not None).tolist())


def _check_outputs_if_possible(model: Model) -> list[Any] | None:
    try:
        return _check_outputs(model)
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        if model._fitted.encoder is not None:
            raise
        message = f"The pipeline refuses synthetic rows ({error}), so loading it can't be checked."
        warnings.warn(message, stacklevel=4)
        return None


def load_model(path: str | os.PathLike[str], *, trusted: Sequence[str | type] = ()) -> Model:
    """Open a model that `tune` saved, and check that it still predicts as it did.

    Parameters
    ----------
    trusted : list of str or type
        Further types that the file may hold, such as your own estimator. Loading one can run its
        code, so list only those that you know.

    Raises
    ------
    InputError
        If the file is not a model, holds a type that is not trusted, or gives other probabilities
        for its check rows under the libraries installed now.
    """
    name = quote(os.fspath(path))
    description, kind, content = _unpack(Path(path), name)
    trusted = [trusted] if isinstance(trusted, str | type) else trusted
    names = [x if isinstance(x, str) else f"{x.__module__}.{x.__qualname__}" for x in trusted]
    try:
        model = _model(description, _estimator(kind, content, names, name))
        expected = description["check_outputs"]
        gap = 0 if expected is None else np.abs(np.subtract(_check_outputs(model), expected)).max()
    except (InputError, ImportError):
        raise
    except Exception as error:  # another version of a library may fail in any way
        cause = f"{type(error).__name__}: {str(error).partition(chr(10))[0][:200]}"
        raise InputError(f"{name} can't be loaded ({cause}). {_remedy(description)}") from error
    if not gap <= _TOLERANCE:
        raise InputError(
            f"{name} no longer predicts as it did: the probabilities of its check rows are off by "
            f"up to {gap:.2g}. {_remedy(description)}"
        )
    return model


def _unpack(path: Path, name: str) -> tuple[dict[str, Any], str, bytes]:
    try:
        with zipfile.ZipFile(path) as archive:
            _check_size(archive.getinfo(_DESCRIPTION).file_size, _MAX_DESCRIPTION, name)
            description = json.loads(archive.read(_DESCRIPTION))
            if (version := description["format_version"]) > FORMAT_VERSION:
                raise InputError(
                    f"{name} has format version {version}, and this release reads up to "
                    f"{FORMAT_VERSION}. Upgrade beyondchance."
                )
            kind = _XGBOOST if _XGBOOST in archive.namelist() else _SKOPS
            _check_size(archive.getinfo(kind).file_size, MAX_UNPACKED, name)
            content = archive.read(kind)
        if kind == _SKOPS:
            with zipfile.ZipFile(io.BytesIO(content)) as inner:
                _check_size(
                    sum(member.file_size for member in inner.infolist()), MAX_UNPACKED, name
                )
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Can't read {name}: {error.strerror}.") from None
    except (
        zipfile.BadZipFile,
        zlib.error,
        KeyError,
        TypeError,
        ValueError,
        RuntimeError,
        EOFError,
    ):
        raise InputError(
            f"{name} is not a model that beyondchance saved, or it is truncated or damaged."
        ) from None
    return description, kind, content


def _check_size(size: int, limit: int, name: str) -> None:
    if size > limit:
        raise InputError(
            f"{name} would unpack to {size >> 20:,} MiB, and the limit is {limit >> 20:,} MiB."
        )


def _estimator(kind: str, content: bytes, trusted: list[str], name: str) -> Any:
    need("xgboost" if kind == _XGBOOST else "skops")
    if kind == _XGBOOST:
        from xgboost import XGBClassifier

        estimator = XGBClassifier()
        estimator.load_model(bytearray(content))
        return estimator
    return load_trusted(content, trusted, name)


def _model(description: dict[str, Any], estimator: Any) -> Model:
    labels, positive = tuple(description["labels"]), description["positive"]
    schema, encoder = description["intake"], description["encoder"]
    features = tuple(
        Feature(
            feature["name"], None if feature["categories"] is None else tuple(feature["categories"])
        )
        for feature in schema["layout"]["features"]
    )
    score = {
        key: math.nan if value is None and key not in ("method", "note") else value
        for key, value in description["score"].items()
    }
    return Model(
        **{key: description[key] for key in ("threshold", "metric", "params", "versions")},
        score=Estimate(**score),  # type: ignore[arg-type]
        _classes=Classes(labels, True, None if positive is None else labels.index(positive)),
        _schema=InputSchema(
            **schema | {"layout": Layout(**schema["layout"] | {"features": features})}
        ),
        _fitted=Fitted(
            estimator,
            encoder and Encoder(**encoder),
            description["codes"],
            len(labels),
            description["by_probability"],
        ),
        _check_rows=description["check_rows"],
    )


def _remedy(description: dict[str, Any]) -> str:
    then, now = description.get("versions"), installed_versions()
    then = then if isinstance(then, dict) else {}
    changed = [f"{x}=={then[x]}" for x in then if x in now and now[x] != then[x]]
    if not changed:
        return "The file may be damaged. Train the model again."
    return f"It was saved under other versions. Install {' '.join(changed)}, or train it again."
