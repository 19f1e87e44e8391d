"""A video track's frames on one running clock, through joins and damage."""

import math
import time
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, TypeAlias

import av
from av.container import InputContainer

from limbwise._core import InputError
from limbwise.formats.video.container import (
    STREAM_TIMEOUT,
    codec_at,
    has_flag,
    has_timestamps,
    is_matroska,
    is_mp4,
)
from limbwise.formats.video.picture import turn_of
from limbwise.support.arrays import Floats

Packet: TypeAlias = "av.Packet[Any]"

_LONGEST_GAP = 10.0  # seconds; as in FFmpeg, a transport stream that jumps further was joined
_LONGEST_RUINED_END = 1.0  # seconds that do not decode, past which a file counts as cut off
_MAX_REORDERED = 16  # frames
_POLL = 0.002  # seconds


@dataclass(frozen=True)
class Decoded:
    frame: av.VideoFrame
    #: On the container's clock, with joined recordings following each other.
    seconds: float
    turn: Floats | None
    #: Whether it was predicted from a damaged frame, or is one.
    smeared: bool


class Decoder:
    def __init__(
        self, container: InputContainer, track: av.VideoStream, name: str, live: bool
    ) -> None:
        self._container, self._track, self._name, self._live = container, track, name, live
        self._tick = float(track.time_base or 0)
        self._step = 1 / float(track.guessed_rate or 30)
        self._is_joinable = has_flag(container, av.format.Flags.ts_discont)
        #: Where each joined recording begins, and the spans of damaged packets, in ticks.
        self._joins: deque[int] = deque()
        self._damage: deque[tuple[int, int]] = deque()

    def _demuxed(self) -> Iterator[Packet]:
        reached, heard = 0.0, time.monotonic()
        while True:
            try:
                for packet in self._container.demux():
                    heard = time.monotonic()
                    if packet.pts is not None:
                        end = (packet.pts + (packet.duration or 0)) * float(packet.time_base or 0)
                        reached = max(reached, end)
                    if packet.stream is self._track and packet.size:
                        yield packet
                    elif packet.stream is self._track and packet.dts is None:
                        break  # the end; beyond it PyAV trips over tracks that began late
                break
            except BlockingIOError:  # EAGAIN: a camera has no frame yet
                if time.monotonic() - heard > STREAM_TIMEOUT:
                    raise InputError(
                        f"{self._name} sent nothing for {STREAM_TIMEOUT:g} s"
                    ) from None
                time.sleep(_POLL)
        # Matroska has no index of every frame, but states its length once it is finished.
        stated = (self._container.duration or 0) / av.time_base
        if is_matroska(self._container) and reached < stated - 0.25 and not self._live:
            raise InputError(f"{self._name} is cut off after {reached:.1f} of {stated:.1f} s")

    def _continued(self, packets: Iterable[Packet]) -> Iterator[tuple[Packet, bool]]:
        """Restamps joined recordings to follow each other, and says where each begins."""
        back, ahead = 1.0, math.inf
        if self._is_joinable:
            back, ahead = 0.0, max(_LONGEST_GAP, 10 * self._step)
        shift, last, latest, place = 0, None, -math.inf, 0
        for packet in packets:
            if self._is_joinable and packet.pos is not None:
                if packet.pos < place:
                    continue  # a clip's last frame, held up since the next has other track numbers
                place = packet.pos
            joined = False
            if (dts := packet.dts) is not None:
                joined = last is not None and not -back <= (dts - last) * self._tick <= ahead
                if joined:
                    self._require_same_codec(packet.pos)
                    self._joins.append(round(latest + self._step / self._tick))
                    shift = self._joins[-1] - (dts if packet.pts is None else packet.pts)
                last, packet.dts = dts, dts + shift
                latest = max(latest, dts + shift)
            if packet.pts is not None:
                packet.pts += shift
                latest = max(latest, packet.pts)
            yield packet, joined

    def _require_same_codec(self, place: int | None) -> None:
        """FFmpeg goes on with the first clip's decoder, which finds nothing in another codec."""
        if self._live or place is None or self._container.format.name != "mpegts":
            return
        before, after = self._track.codec_context.name, codec_at(self._name, place)
        if after not in (None, before):
            raise InputError(
                f"{self._name} joins clips whose codec changes from {before} to {after}; use the"
                " clips one by one, or convert them to one codec"
            )

    def _packets(self) -> Iterator[Packet]:
        """Notes the damage that the container knows of."""
        is_transport = self._container.format.name == "mpegts"
        after_loss, packets = False, self._continued(self._demuxed())
        coming = deque(islice(packets, 0 if self._live else 2))
        for further in chain(packets, [None] * len(coming)):
            if further:
                coming.append(further)
            packet, _ = coming.popleft()
            if packet.is_corrupt and not (is_transport or self._live):  # It was read in part.
                raise InputError(f"{self._name} is cut off in the middle of a frame")
            # A transport stream flags the packet before a loss, and takes a join for a loss.
            lost = packet.is_corrupt and not any(joined for _, joined in coming)
            stamps = [stamp for stamp in (packet.dts, packet.pts) if stamp is not None]
            if stamps and (lost or after_loss):
                self._damage.append((min(stamps), max(stamps)))
            after_loss = lost and is_transport
            yield packet

    def _packets_from(self, seconds: float) -> Iterator[Packet]:
        """From a key frame before this time."""
        tick = math.floor((seconds - _MAX_REORDERED * self._step) / self._tick)
        # Other containers seek roughly, or would pass a join unseen. Their packets are skipped.
        if (is_mp4(self._container) or is_matroska(self._container)) and tick > 0:
            self._container.seek(tick, stream=self._track)
        packets, kept = self._packets(), list[Packet]()
        for packet in packets:
            stamp = packet.dts if packet.pts is None else packet.pts
            if stamp is not None and stamp > tick:
                return chain(kept, [packet], packets)
            if packet.is_keyframe and (packet.pts is not None or not self._is_joinable):
                kept.clear()
            kept.append(packet)
        return iter(kept)

    def _frames(self, packets: Iterable[Packet]) -> Iterator[tuple[av.VideoFrame, bool]]:
        """Each with whether a packet has failed to decode since the frame before."""
        failed, failure = 0, None
        for packet in chain(packets, [None]):
            try:
                for frame in self._track.codec_context.decode(packet):
                    yield frame, failed > 0
                    # The frames that are flushed at the end are from before the failures.
                    failed = failed if packet is None else 0
            except av.FFmpegError as error:  # The picture recovers at the next key frame.
                failed, failure = failed + 1, error
        if failure and failed * self._step > _LONGEST_RUINED_END:
            raise failure

    def _is_damaged(self, frame: av.VideoFrame) -> bool:
        if frame.pts is None:
            return frame.is_corrupt
        damaged = frame.is_corrupt
        while self._damage and self._damage[0][1] < frame.pts:
            self._damage.popleft()
            damaged |= not frame.key_frame
        return damaged or any(first <= frame.pts for first, _ in self._damage)

    def frames(self, since: float | None = None, turn: Floats | None = None) -> Iterator[Decoded]:
        """All frames, or those from a little before `since`, where `turn` is in force."""
        # AVI stores the order of decoding only, so its stamps belong to frames by rank.
        by_rank = self._container.format.name == "avi"
        by_arrival = not has_timestamps(self._container)
        packets = self._packets() if since is None else self._packets_from(since)
        tick = self._track.time_base or 0
        last, smeared = None, False
        for frame, after_failure in self._frames(packets):
            stamp = frame.dts if by_rank else frame.pts
            if by_arrival:
                seconds = time.monotonic()
            elif stamp is None:
                seconds = 0.0 if last is None else last + self._step
            else:
                seconds = stamp * tick.numerator / tick.denominator  # Rounded only once.
            if last is not None and seconds < last + 1e-5:  # a repeated stamp
                seconds = last + self._step / 10
            while self._joins and stamp is not None and self._joins[0] <= stamp:
                self._joins.popleft()
                turn = None
            # H.264 may state the turn on key frames alone.
            turn = turn if (stated := turn_of(frame)) is None else stated
            smeared = self._is_damaged(frame) or (
                (smeared or after_failure) and not frame.key_frame
            )
            last = seconds
            yield Decoded(frame, seconds, turn, smeared)
