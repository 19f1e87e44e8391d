"""Opening files, cameras and streams with FFmpeg, and finding their video track."""

import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer

from limbwise._core import InputError
from limbwise.formats.foreign import refuse_foreign
from limbwise.support.files import require_file

MAX_PIXELS = 8192 * 8192
STREAM_TIMEOUT = 10.0  # seconds of silence before a stream counts as lost

# A file is only ever itself: playlists and the like could make FFmpeg open others.
_CONTAINERS = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,gif,mxf,dv,yuv4mpegpipe,ivf,nut"
_FILE_OPTIONS = {
    "protocol_whitelist": "file",
    "format_whitelist": _CONTAINERS,
    "merge_pmt_versions": "1",  # Joined transport streams may number their tracks differently.
}
_STREAM_OPTIONS = {
    "protocol_whitelist": "crypto,http,https,rtmp,rtmps,rtp,rtsp,srt,tcp,tls,udp",
    "analyzeduration": "500000",
}
_CAMERAS = {"linux": ("v4l2", "/dev/video"), "darwin": ("avfoundation", "")}
# Before version 19, PyAV has to be told to bear with tags that are not UTF-8.
_ANY_TAGS: dict[str, Any] = (
    {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
)


def _opened(address: str, **settings: Any) -> InputContainer:
    return av.open(address, "r", **settings, **_ANY_TAGS)


def open_file(path: Path) -> InputContainer:
    require_file(path)
    refuse_foreign(path)  # FFmpeg would open a HEIC photo as a video.
    try:
        return _opened(f"file:{path}", options=_FILE_OPTIONS)
    except PermissionError:
        raise InputError(f"cannot read {path}: permission denied") from None
    except av.FFmpegError:
        raise InputError(f"{path} is not a video, or is cut off before its index") from None


def codec_at(path: str, place: int) -> str | None:
    """The video codec of a transport stream from this byte on, if that can be told."""
    glance = {"skip_initial_bytes": str(place), "analyzeduration": "1", "fpsprobesize": "0"}
    with (
        suppress(av.FFmpegError, InputError),
        _opened(f"file:{path}", format="mpegts", options=_FILE_OPTIONS | glance) as container,
    ):
        return video_track(container, path).codec_context.name
    return None


def is_live(source: str) -> bool:
    return _is_camera(source) or "://" in source


def _is_camera(source: str) -> bool:
    return source.isdecimal() or source.startswith("/dev/video")


def open_stream(source: str) -> tuple[InputContainer, str]:
    """A camera or a URL, and a name for it without passwords and tokens."""
    driver, address, options = None, source, _STREAM_OPTIONS
    if _is_camera(source):
        driver, prefix = _CAMERAS.get(sys.platform, (None, ""))
        if driver is None:
            raise InputError("cameras by number need Linux or macOS; give a stream's URL")
        address, options = (prefix if source.isdecimal() else "") + source, {"framerate": "30"}
    name = re.sub(r"(?<=://)[^/]*@|\?.*", "", source)
    try:
        return _opened(address, format=driver, options=options, timeout=STREAM_TIMEOUT), name
    except av.FFmpegError as error:
        raise InputError(f"cannot open the camera or stream {name}: {error.strerror}") from None


def video_track(container: InputContainer, name: str) -> av.VideoStream:
    cover = av.stream.Disposition.attached_pic
    tracks = [track for track in container.streams.video if not track.disposition & cover]
    if not tracks:
        sound = ", only sound; give a video of the person" if container.streams.audio else ""
        raise InputError(f"{name} has no video track{sound}")
    if (codec := tracks[0].codec_context) is None:
        raise InputError(f"{name} is in a video codec that FFmpeg cannot decode")
    if codec.width * codec.height > MAX_PIXELS:
        raise InputError(f"{name} has frames of over 8192x8192 pixels")
    return tracks[0]


def has_flag(container: InputContainer, flag: av.format.Flags) -> bool:
    bit: Any = flag.value
    return bool(container.format.flags & bit)


def has_timestamps(container: InputContainer) -> bool:
    """For bare pictures, such as MJPEG over HTTP, FFmpeg makes up 25 a second."""
    bare = container.format.name.endswith("_pipe")
    return not (bare or has_flag(container, av.format.Flags.no_timestamps))


def is_mp4(container: InputContainer) -> bool:
    """Or QuickTime, which is the same inside. Its index lists every frame."""
    return container.format.name.startswith("mov")


def is_matroska(container: InputContainer) -> bool:
    return container.format.name.startswith("matroska")
