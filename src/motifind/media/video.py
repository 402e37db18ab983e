"""Video through PyAV: keyframes in order, or the frame at a given time, as a player shows them."""

import contextlib
import itertools
import logging
from collections.abc import Iterator
from typing import BinaryIO

import av
import cv2
import numpy as np
from av.sidedata.sidedata import SideDataContainer
from av.video.reformatter import ColorRange, VideoReformatter

from motifind.arrays import Array
from motifind.errors import InputError
from motifind.media import limits, shots
from motifind.media.failures import parsing
from motifind.media.images import Sizing
from motifind.media.sizes import oversized
from motifind.results import Picture

DECODE_THREADS = 3  # for one video: more is quicker on many cores, and holds more frames
SMOOTH_RATE = 20  # frames a second from which those that no other frame depends on are not worth decoding
CLOCK_SLIP = 2  # seconds: frames that are out of order by less are dropped
GLIMPSE_SAMPLES = 4  # pixels a side that are averaged for one of a glimpse

# Playlists are containers too, and would make FFmpeg open other files or addresses.
_CONTAINERS = "asf,avi,flv,matroska,mov,mpeg,mpegts,mpegvideo,mxf,ogg"
# FFmpeg's scaler refuses other matrices than these, by their numbers in H.273. BT.2020 stands in for the rest, which is
# near enough for its constant-luminance form and for ICtCp.
_SCALABLE, _YCGCO, _BT2020 = {0, 1, 2, 4, 5, 6, 7, 9}, 8, 9
_log = logging.getLogger(__name__)


def read(file: BinaryIO, name: str, sizing: Sizing) -> Iterator[tuple[Picture, Array]]:
    """The keyframes. Damaged stretches are passed over, as a player does."""
    with parsing(av.FFmpegError), contextlib.closing(_Video(file, name, every_frame=False)) as video:
        for key in shots.keyframes(video.moments()):
            size, pixels = video.upright(key.frame, sizing)
            yield Picture(name, *size, time=key.time, until=key.until, shot=key.shot), pixels


def read_frame(
    file: BinaryIO, name: str, time: float, sizing: Sizing, *, keyframe: bool = False
) -> tuple[Picture, Array]:
    """The frame that is on screen at `time`. It is found sooner if it is known to be a `keyframe`."""
    # Some containers seek only roughly, and land past the frame from which decoding must start.
    for lead in (0, *(4**power for power in range(10))):
        with parsing(av.FFmpegError), contextlib.closing(_Video(file, name, every_frame=not keyframe)) as video:
            if not 0 <= time <= video.seconds + 1:
                break
            shown = None
            for moment in video.moments(time - lead):
                if moment.time > time and (shown or lead < time):
                    break
                shown = moment
            else:
                if shown and time > shown.until:
                    video.seconds = shown.until
                    break
            if shown:
                size, pixels = video.upright(shown.frame, sizing)
                return Picture(name, *size, time=shown.time), pixels
    raise limits.no_frame(time, video.seconds)


def seconds(file: BinaryIO, name: str) -> float:
    """The length that the header states; without one, the time at which the last frame goes."""
    with parsing(av.FFmpegError), contextlib.closing(_Video(file, name, every_frame=False)) as video:
        return video.stated or max(moment.until for moment in video.moments())


class _Video:
    """An open file's main video stream. Times are in seconds from the file's start, to the millisecond."""

    def __init__(self, file: BinaryIO, name: str, *, every_frame: bool) -> None:
        self._name = name
        file.seek(0)
        try:
            self._container = av.open(file, "r", options={"format_whitelist": _CONTAINERS})
        except (av.InvalidDataError, av.EOFError):
            raise InputError("The video is damaged or cut short.") from None
        with contextlib.ExitStack() as on_failure:
            on_failure.callback(self.close)
            self._stream = stream = _main_stream(self._container)
            self._start = (self._container.start_time or 0) / av.time_base
            stated = (self._container.duration or 0) / av.time_base
            limits.check_length(stream.frames, stated)
            limits.check_pixels(stream.cctx.width, stream.cctx.height, limits.MAX_FRAME_PIXELS, "Each frame")
            on_failure.pop_all()
        self.stated, self.seconds = stated, stated or limits.MAX_HOURS * 3600
        self._promised = float(stream.duration * stream.time_base) if stream.duration and stream.time_base else stated
        stream.cctx.options = {"max_pixels": str(limits.MAX_FRAME_PIXELS)}  # frames can outgrow the header
        stream.cctx.thread_type, stream.cctx.thread_count = "AUTO", DECODE_THREADS
        if not every_frame and stream.cctx.name == "h264" and (stream.average_rate or 0) >= SMOOTH_RATE:
            stream.cctx.skip_frame = "NONREF"
        self._glimpser, self._converter = VideoReformatter(), VideoReformatter()

    def close(self) -> None:
        self._container.close()

    def moments(self, start: float = 0) -> Iterator[shots.Moment[av.VideoFrame]]:
        """The frames in order, from about `start`."""
        tick = float(self._stream.time_base or 0)
        if start > 0:
            next(self._frames(), None)  # the first frame names the encoder, whose faults the decoder then allows for
            self._container.seek(round((start + self._start) / tick), stream=self._stream)
        width, height = (GLIMPSE_SAMPLES * side for side in shots.GLIMPSE)
        time = until = -1.0
        for count, frame in enumerate(self._frames(), 1):
            stamped = max(until, 0) if frame.pts is None else round(frame.pts * tick - self._start, 3)
            limits.check_length(count, stamped)
            if time >= 0 and stamped < time - CLOCK_SLIP:
                raise InputError(f"Its clock starts again after {time:g} s, as in joined recordings; remux it to MP4.")
            if stamped < 0 or stamped <= time:
                continue
            time, until = stamped, round(stamped + max(frame.duration * tick, 0.001), 3)
            grey = _converted(self._glimpser, frame, (width, height), "gray", "POINT")
            yield shots.Moment(frame, cv2.resize(grey, shots.GLIMPSE, interpolation=cv2.INTER_AREA), time, until)
        if time < 0 and start <= 0:
            raise InputError("None of the video's frames can be decoded.")
        if start <= 0 and until < 0.9 * self._promised - 1:
            _log.info("%r stops at %.1f s of %.1f s, and was read that far.", self._name, until, self.seconds)

    def upright(self, frame: av.VideoFrame, sizing: Sizing) -> tuple[tuple[int, int], Array]:
        """The size at which a frame is displayed, and its RGB pixels at about the size that `sizing` asks for."""
        full = max(round(frame.width * (self._stream.sample_aspect_ratio or 1)), 1), frame.height
        wanted = sizing(*full)
        size = wanted if oversized(full, wanted) else full
        if frame.colorspace == _YCGCO:
            planes = np.moveaxis(_converted(self._converter, frame, size, "yuv444p", "AREA"), 0, 2)
            pixels = _from_ycgco(planes, full_range=frame.color_range == ColorRange.JPEG)
        else:
            pixels = _converted(self._converter, frame, size, "rgb24", "AREA")
        # The matrix sends (x, y) to (a x + c y, b x + d y).
        a, b, c, d = _display_matrix(frame)
        if abs(b) > abs(a):
            full, pixels, a, d = full[::-1], pixels.swapaxes(0, 1), c, b
        return full, np.ascontiguousarray(pixels[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1])

    def _frames(self) -> Iterator[av.VideoFrame]:
        return itertools.chain.from_iterable(map(_decoded, self._container.demux(self._stream)))


def _main_stream(container: av.container.InputContainer) -> av.VideoStream:
    moving = [
        stream for stream in container.streams.video if av.stream.Disposition.attached_pic not in stream.disposition
    ]
    if not moving:
        raise InputError("It holds no video, only sound or other data.")
    if not (known := [stream for stream in moving if stream.cctx]):
        raise InputError("Its video is in a codec that FFmpeg cannot decode.")
    return max(known, key=lambda stream: stream.cctx.width * stream.cctx.height)


def _decoded(packet: "av.Packet[av.VideoStream]") -> list[av.VideoFrame]:
    with contextlib.suppress(av.InvalidDataError):
        return packet.decode()
    return []


def _converted(scaler: VideoReformatter, frame: av.VideoFrame, size: tuple[int, int], form: str, method: str) -> Array:
    stated = frame.colorspace
    frame.colorspace = stated if stated in _SCALABLE else _BT2020
    pixels = scaler.reformat(frame, *size, form, interpolation=method, threads=1).to_ndarray()
    frame.colorspace = stated
    return pixels


def _from_ycgco(planes: Array, *, full_range: bool) -> Array:
    black, gains = (0, (1, 1, 1)) if full_range else (16, (255 / 219, 255 / 224, 255 / 224))
    matrix = np.multiply([[1, -1, 1], [1, 1, 0], [1, -1, -1]], gains)
    return cv2.transform(np.ascontiguousarray(planes), np.c_[matrix, -matrix @ (black, 128, 128)])


def _display_matrix(frame: av.VideoFrame) -> list[int]:
    # `frame.side_data` would tie the frame into a cycle, and keep its pixels until the next garbage collection.
    matrix = SideDataContainer(frame).get("DISPLAYMATRIX")  # type: ignore[call-arg]
    return [1, 0, 0, 1] if matrix is None else np.frombuffer(bytes(matrix), np.int32)[[0, 1, 3, 4]].tolist()
