"""Learning from SMILES: fingerprints, and folds that keep a scaffold on one side."""

from beyondchance._utils import need

need("rdkit")

from beyondchance.chem.fingerprint import MorganFingerprint  # noqa: E402
from beyondchance.chem.scaffolds import ScaffoldKFold  # noqa: E402

__all__ = ["MorganFingerprint", "ScaffoldKFold"]
