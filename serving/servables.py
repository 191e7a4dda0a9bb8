"""The versions that the embedded server has in memory: the newest in its folder, and any with a label."""

import ctypes
import gc
import threading
from collections.abc import Mapping

from keras_qa.console import note
from keras_qa.errors import UserError
from keras_qa.exporting import versions
from keras_qa.exporting.served import ServedModel
from keras_qa.exporting.warmup import WARMUP_ROWS
from keras_qa.storage import Path

POLL_SECONDS = 1.0


class Servables:
    def __init__(self, export: Path, labels: Mapping[str, int]) -> None:
        self.export, self.labels = export, labels
        self.loaded: Mapping[int, ServedModel] = {}  # replaced in one step; a request keeps the model it began with
        self.refresh()

    def refresh(self) -> None:
        """Loads and warms up what is new before it lets go of anything."""
        wanted = sorted({versions.newest(self.export), *self.labels.values()})
        if wanted != list(self.loaded):
            self.loaded = {number: self.loaded.get(number) or self._load(number) for number in wanted}

    def watch(self, stop: threading.Event) -> None:
        """Follows the folder until told to stop. A version that cannot load is tried again, and changes nothing."""
        reported = None
        while not stop.wait(POLL_SECONDS):
            before = max(self.loaded)
            try:
                self.refresh()
            except (UserError, OSError) as error:
                if str(error) != reported:
                    note(f"Still serving version {before}: {error}")
                reported = str(error)
            if max(self.loaded) != before:
                note(f"Now serving version {max(self.loaded)}")
                gc.collect()  # a Session's graph is full of cycles
                if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # glibc keeps what loading freed
                    trim(0)

    def _load(self, number: int) -> ServedModel:
        model = ServedModel(self.export / str(number))
        for signature in model.signatures:  # the first call of each builds its kernels
            model.predict(signature, WARMUP_ROWS)
        return model
