"""Read a skops archive as plain data, without making any object that it names."""

import io
import json
import zipfile
from dataclasses import dataclass
from typing import Any

import numpy as np


class NotPlainError(Exception):
    """The archive holds more than a ready model's does."""


@dataclass(frozen=True)
class Stored:
    """What a file says of one object."""

    kind: str  # the name of its class, without the module, which may move
    fields: dict[str, Any]


def read_stored(content: bytes) -> Any:
    """Numbers, text, arrays and containers as they are, and a `Stored` for each other object."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        arrays: dict[str, Any] = {}

        def array(name: str) -> Any:
            if name not in arrays:  # so that naming one many times can't multiply its size
                arrays[name] = np.load(io.BytesIO(archive.read(name)), allow_pickle=False)
            return arrays[name]

        def read(node: dict[str, Any]) -> Any:
            held, kind = node.get("content"), node["__class__"]
            match node["__loader__"]:
                case "JsonNode":
                    return json.loads(node["content"])
                case "NdArrayNode" if node["type"] == "numpy":
                    return array(node["file"]) if kind == "ndarray" else array(node["file"])[()]
                case "ListNode" | "TupleNode" if kind in ("list", "tuple"):
                    return (list if kind == "list" else tuple)(map(read, node["content"]))
                case "DictNode" if kind == "dict":
                    return {key: read(value) for key, value in node["content"].items()}
                case "RandomGeneratorNode" | "RandomStateNode" | "LossNode" | "DTypeNode":
                    return Stored(kind, {})
                case "ObjectNode" | "TreeNode" if node["__module__"].startswith("sklearn."):
                    return Stored(kind, read(held) if held else {})
            raise NotPlainError

        return read(json.loads(archive.read("schema.json")))
