"""Parse each SMILES once, and take from it all that a run needs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from rdkit import Chem, rdBase
from rdkit.Chem import rdFingerprintGenerator
from scipy import sparse

from beyondchance._utils import InputError
from beyondchance._utils.arrays import Bools, Ints
from beyondchance._utils.progress import progress
from beyondchance.io.columns.column import Column, split_columns
from beyondchance.io.columns.factorize import factorize
from beyondchance.validation.features import Flaw

_CHUNK = 1_000
_WORTH_PROCESSES = 6_000  # molecules; starting the workers takes as long as parsing thousands


@dataclass(frozen=True)
class Structures:
    """What is known of each row's molecule. An unreadable one has an empty fingerprint."""

    smiles: np.ndarray
    counts: Any  # sparse, shaped (rows, bits)
    scaffolds: np.ndarray  # as text, if they were asked for

    def take(self, rows: Ints | Bools) -> "Structures":
        return Structures(self.smiles[rows], self.counts[rows], self.scaffolds[rows])

    def __add__(self, other: "Structures") -> "Structures":
        return Structures(
            np.concatenate([self.smiles, other.smiles]),
            sparse.vstack([self.counts, other.counts], format="csr"),
            np.concatenate([self.scaffolds, other.scaffolds]),
        )


def read_structures(
    column: Column, radius: int, n_bits: int, scaffolds: bool, n_jobs: int | None = -1
) -> tuple[Structures, list[Flaw]]:
    """With `n_bits` 0, no fingerprints are made."""
    coded = factorize(column)
    texts = ["" if level is None else str(level).strip() for level in coded.levels]
    chunks = [texts[start : start + _CHUNK] for start in range(0, len(texts) or 1, _CHUNK)]
    run = Parallel(n_jobs if len(texts) >= _WORTH_PROCESSES else 1, return_as="generator")
    matrices, cores, reasons = [], [], []
    with progress("Reading structures", len(texts)) as advance:
        for part in run(delayed(_read)(chunk, radius, n_bits, scaffolds) for chunk in chunks):
            matrices.append(part[0])
            cores += part[1]
            reasons += part[2]
            advance(len(part[2]))
    distinct = Structures(
        np.array(texts, object), sparse.vstack(matrices, format="csr"), np.array(cores, object)
    )
    bad = np.flatnonzero(np.array(list(map(bool, reasons)), bool)[coded.codes])
    flaws = [Flaw(column, int(i), texts[coded.codes[i]], reasons[coded.codes[i]]) for i in bad]
    return distinct.take(coded.codes), flaws


def structures_or_error(
    smiles: Any, radius: int, n_bits: int, scaffolds: bool, n_jobs: int | None
) -> Structures:
    """Read the X of a scikit-learn call, from which no row can be dropped."""
    columns = split_columns("X", smiles)
    if len(columns) != 1:
        raise InputError(f"X has {len(columns)} columns. Pass only the column of SMILES.")
    structures, flaws = read_structures(columns[0], radius, n_bits, scaffolds, n_jobs)
    if flaws:
        raise flaws[0].error(len(flaws), can_drop=False)
    return structures


def _read(
    texts: Sequence[str], radius: int, n_bits: int, scaffolds: bool
) -> tuple[Any, list[str], list[str]]:
    # The generator can't be pickled, so each worker makes its own.
    generator = rdFingerprintGenerator.GetMorganGenerator(radius=radius, fpSize=n_bits or 1)
    bits: list[int] = []
    counts: list[int] = []
    ends, cores, reasons = [0], [], []
    with rdBase.BlockLogs():
        for text in texts:
            reason = _misread(text)
            molecule = None if reason else Chem.MolFromSmiles(text)
            reasons.append(reason or ("" if molecule else _why_unreadable(text)))
            if molecule and n_bits:
                count_of_bit = generator.GetCountFingerprint(molecule).GetNonzeroElements()
                bits += count_of_bit
                counts += count_of_bit.values()
            ends.append(len(bits))
            cores.append(_scaffold(molecule, text) if molecule and scaffolds else "")
    parts = np.array(counts, np.float32), np.array(bits, np.int32), np.array(ends, np.int32)
    return sparse.csr_matrix(parts, shape=(len(texts), n_bits or 1)), cores, reasons


def _misread(text: str) -> str:
    """Why RDKit would take this text for another molecule, without a word."""
    if not text:
        return "a blank is not a structure"
    if re.search(r"\s", text):
        return "a SMILES can't hold a space, and what follows one would be ignored"
    return "" if text.isascii() else "a SMILES holds only ASCII characters"


def _why_unreadable(text: str) -> str:
    if (raw := Chem.MolFromSmiles(text, sanitize=False)) is not None:
        problems = Chem.DetectChemistryProblems(raw)
        reason = " ".join(problems[0].Message().split()) if problems else ""
        return f"RDKit rejects its chemistry ({reason or 'no reason given'})"
    if text.count("(") != text.count(")") or text.count("[") != text.count("]"):
        return "its brackets don't pair up"
    closures = re.findall(r"%\d\d|\d", re.sub(r"\[.*?\]", "", text))
    is_open = any(closures.count(closure) % 2 for closure in closures)
    if is_open and Chem.MolFromSmiles(re.sub(r"%?\d(?![^[]*\])", "", text), sanitize=False):
        return "it has an unclosed ring"
    return "it is not valid SMILES syntax"


def _scaffold(molecule: Any, text: str) -> str:
    """The Bemis-Murcko scaffold of the largest fragment, so that a salt goes with its parent.

    Acyclic molecules have none, and are not alike for that: each stands for itself.
    """
    if "." in text:
        fragments = Chem.GetMolFrags(molecule, asMols=True, sanitizeFrags=False)
        molecule = max(fragments, key=lambda part: (part.GetNumAtoms(), Chem.MolToSmiles(part)))
        molecule.UpdatePropertyCache(strict=False)
        Chem.FastFindRings(molecule)
    core = Chem.MurckoDecompose(molecule)
    return str(Chem.MolToSmiles(core if core.GetNumAtoms() else molecule, isomericSmiles=False))


def identities(structures: Structures) -> Ints:
    """A code that rows share if they hold the same molecule, however it is written."""
    counts = structures.counts
    # Only molecules with equal fingerprints can be equal, so few need a canonical SMILES.
    digest = counts @ np.random.default_rng(0).integers(1 << 30, size=counts.shape[1]).astype(float)
    _, codes, sizes = np.unique(digest, return_inverse=True, return_counts=True)
    suspects = np.flatnonzero(sizes[codes] > 1)
    with rdBase.BlockLogs():
        canonical = {text: Chem.CanonSmiles(text) for text in set(structures.smiles[suspects])}
    names = np.array([canonical[text] for text in structures.smiles[suspects]], object)
    codes[suspects] = len(sizes) + np.unique(names, return_inverse=True)[1]
    return codes
