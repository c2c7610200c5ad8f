"""What the tests share."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BENCHREG_BUILD", ROOT / "build"))
BENCHREG = BUILD / "benchreg"
