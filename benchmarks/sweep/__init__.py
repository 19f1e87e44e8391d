"""Times every part of Limbwise at three sizes. docs/speed.md explains the table."""

import os
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]

# Peers size their thread pools when they are imported.
for pool in ("OMP", "OPENBLAS", "MKL", "NUMBA"):
    os.environ[f"{pool}_NUM_THREADS"] = "1"
# Installed commands start from compiled modules.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# The tests' generators make the inputs.
sys.path.append(str(ROOT / "tests" / "helpers"))
