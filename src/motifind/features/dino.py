"""Learned primitives: the patch tokens of DINOv2, which are alike for things of one kind.

Oquab et al., "DINOv2: Learning robust visual features without supervision", 2023.
"""

import contextlib
import functools
import math
import os
import threading
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.errors import ExtractorError
from motifind.features.primitives import Primitives

MODEL = "facebook/dinov2-small"
ARCHITECTURES = "dinov2", "dinov2_with_registers"
MEAN, DEVIATION = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32) * 255  # as in its training
FINEST_PATCH = 3  # pixels: a tiny picture is not enlarged to more patches than it has detail for

_lock = threading.Lock()


@dataclass(frozen=True)
class Dino:
    """A grid of tokens over the whole picture. It runs on CUDA where there is one.

    Args:
        model: the name of a DINOv2 model on the Hugging Face hub, or a folder that holds one.
    """

    model: str | os.PathLike[str] = MODEL

    radius = 0.9
    sees_objects = True

    @property
    def location(self) -> str:
        """A hub name, or an absolute path."""
        path = Path(self.model).expanduser()
        return str(path.resolve()) if path.is_dir() else os.fspath(self.model)

    @property
    def name(self) -> str:
        """It follows the weights, wherever they lie."""
        return f"dino/1-{self._network.checksum:08x}"

    def __call__(self, pixels: Array, budget: int) -> Primitives:
        height, width = pixels.shape[:2]
        count = max(min(budget, height * width // FINEST_PATCH**2), 1)
        rows = min(max(round(math.sqrt(count * height / width)), 1), count)
        columns, network = count // rows, self._network
        size = columns * network.patch, rows * network.patch
        resized = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if size[0] < width else cv2.INTER_CUBIC)
        xy = (np.indices((rows, columns)).reshape(2, -1).T[:, ::-1] + 0.5) * (width / columns, height / rows) - 0.5
        return Primitives(xy.astype(np.float32), network.tokens((resized - MEAN) / DEVIATION)[-len(xy) :])

    @property
    def _network(self) -> "_Network":
        with _lock:
            return _network_at(self.location)


class _Network:
    def __init__(self, location: str) -> None:
        try:
            import torch
            import transformers
        except ImportError:
            raise ExtractorError(
                'The features "dino" need PyTorch; install it with `pip install ".[deep]"` in a clone of motifind.'
            ) from None
        model = _pretrained(transformers, location).float()
        self.checksum = functools.reduce(lambda crc, w: zlib.crc32(w.numpy(), crc), model.state_dict().values(), 0)
        self.patch: int = model.config.patch_size
        cuda = torch.cuda.is_available()
        halved = not cuda and any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))
        self._model = model.to("cuda" if cuda else "cpu", torch.bfloat16 if halved else torch.float32)
        self._running = self._threads = 0

    def tokens(self, normalised: Array) -> Array:
        """The last layer's output for one picture. Its patches come last, row by row."""
        import torch

        with self._on_one_thread(torch), torch.inference_mode():
            batch = torch.from_numpy(normalised).permute(2, 0, 1)[None].to(self._model.device, self._model.dtype)
            return np.asarray(self._model(batch).last_hidden_state[0].float().cpu())

    @contextlib.contextmanager
    def _on_one_thread(self, torch: Any) -> Iterator[None]:
        """Tasks already fill the cores. The count is each thread's own, but a new thread inherits the last one set."""
        with _lock:
            usual = torch.get_num_threads()
            self._threads = self._threads if self._running else usual
            self._running += 1
            torch.set_num_threads(1)
        try:
            yield
        finally:
            with _lock:
                self._running -= 1
                torch.set_num_threads(self._threads)


_network_at = functools.lru_cache(2)(_Network)


def _pretrained(transformers: Any, location: str) -> Any:
    """The hub is asked only for a model that is not on this machine yet."""

    def load(cached: bool) -> Any:
        config = transformers.AutoConfig.from_pretrained(location, local_files_only=cached, trust_remote_code=False)
        if config.model_type not in ARCHITECTURES:
            raise ValueError(f"it is a {config.model_type} model, not a DINOv2 one")
        options = {"config": config, "use_safetensors": True, "output_loading_info": True}
        model, report = transformers.AutoModel.from_pretrained(location, local_files_only=cached, **options)
        if report["missing_keys"]:  # the library would make those up
            raise ValueError("some of its weights are missing")
        return model

    try:
        with _silenced(transformers.logging):
            with contextlib.suppress(OSError):
                return load(cached=True)
            return load(cached=False)
    except Exception as error:  # the hub's client, its HTTP library and safetensors each raise their own
        cause = str(error).partition("\n")[0].rstrip(".")
        raise ExtractorError(
            f"Cannot load the model {location} ({cause}); check the name and the connection, or give dino=FOLDER."
        ) from error


@contextlib.contextmanager
def _silenced(logging: Any) -> Iterator[None]:
    bars = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        if bars:
            logging.enable_progress_bar()
