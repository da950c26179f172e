"""What the jobs share. Import it before NumPy, which reads the setting below as it loads."""

import os

# Idle OpenBLAS threads otherwise spin on the cores that the next stage needs.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
