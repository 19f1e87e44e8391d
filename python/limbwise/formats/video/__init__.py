"""Everything that needs the `video` extra: decoding, encoding and drawing."""

from limbwise.support.extras import require_installed

require_installed("video", "video", "av", "cv2", "PIL", "platformdirs")
