"""Finding and following coloured markers."""

import limbwise.formats.video  # noqa: F401  (It names the extra to install.)
