"""3D face scans: clean-up, head pose, landmarks and expression. See docs/how-to/faces.md."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
