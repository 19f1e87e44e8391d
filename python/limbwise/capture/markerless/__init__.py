"""Finding and following people with BlazePose."""

import limbwise.formats.video  # noqa: F401  (It names the extra to install.)
