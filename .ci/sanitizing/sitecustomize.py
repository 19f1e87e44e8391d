"""Makes every Python process of a sanitizer run import that run's extension."""

import os
import sys
from importlib.util import spec_from_file_location


class SanitizedCore:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name != "limbwise._core":
            return None
        return spec_from_file_location(name, os.environ["LIMBWISE_SANITIZED_CORE"])


sys.meta_path.insert(0, SanitizedCore)
