"""Human motion from one camera: video to 3D joints and angles, and search over motion."""

import lazy_loader

from limbwise.version import VERSION

__version__ = VERSION
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
