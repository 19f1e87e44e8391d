from . import body as body
from . import capture as capture
from . import faces as faces
from . import formats as formats
from . import fuzzy as fuzzy
from . import gestures as gestures
from . import measures as measures
from . import postures as postures
from . import search as search
from . import segmentation as segmentation
from . import support as support

class InputError(ValueError): ...
