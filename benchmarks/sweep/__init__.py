"""Times every part of Limbwise at three sizes. docs/methods/speed.md explains the table."""

import os

# Peers size their thread pools when they are imported.
for pool in ("OMP", "OPENBLAS", "MKL", "NUMBA"):
    os.environ[f"{pool}_NUM_THREADS"] = "1"
# Installed commands start from compiled modules.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def processor_time():
    """Of this process and its finished children; a clock for `--benchmark-timer`."""
    import resource

    own, children = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return own.ru_utime + own.ru_stime + children.ru_utime + children.ru_stime
