"""Runs a search alone, as the chief or as a worker."""

import itertools
import os
import socket
import tempfile
import time
from collections.abc import Iterator

from pydantic import BaseModel

from keras_qa import locks, storage
from keras_qa.console import note
from keras_qa.errors import UserError
from keras_qa.runtime import start_tensorflow
from keras_qa.storage import Identity, Path
from keras_qa.training.team import refuse_cluster
from keras_qa.tuning.study import Study, Trial

SEARCH_FILE = "search.json"
DEFAULT_TRIALS = 12
CHIEF_SECONDS = 120  # KerasTuner by itself waits an hour
ROLE_VARIABLES = "KERASTUNER_TUNER_ID", "KERASTUNER_ORACLE_IP", "KERASTUNER_ORACLE_PORT"


class SearchRecord(BaseModel):
    format_version: int = 1
    identity: Identity
    trials: int | None  # None lets Hyperband run all of its brackets
    finished: bool = False


def search(study: Study, trials: int | None) -> list[Trial] | None:
    """Returns the default settings' trial and then the others; or on a worker, None."""
    refuse_cluster("tune")
    study.check()
    trials = trials or (None if study.algorithm == "hyperband" else DEFAULT_TRIALS)
    record, role = SearchRecord(identity=study.identity, trials=trials), _role()
    if role and "chief" not in role[0]:
        _work_for(role[1], role[2], study, trials)
        return None

    with locks.locked(study.out):
        earlier = _same_search(study, record)
        start_tensorflow()
        from keras_qa.tuning.tuner import Tuner

        tuner = Tuner(study, trials, study.out)
        if not (earlier and earlier.finished and earlier.trials == trials):
            storage.write_document(study.out / SEARCH_FILE, record)
            if role:
                note(f"Waiting for workers at {role[1]}:{role[2]}. If one dies, start it again under the same id.")
            (tuner.serve if role else tuner.work)()
            storage.write_document(study.out / SEARCH_FILE, record.model_copy(update={"finished": True}))
        ended = tuner.ended()
        return [study.run(Trial("default", [])), *ended, *map(study.run, _unproven(study, ended))]


def _unproven(study: Study, trials: list[Trial]) -> Iterator[Trial]:
    """Hyperband may stop before it gives the best of a short round more of the budget. These get all of it."""
    for share, group in itertools.groupby(study.ranked(trials), key=lambda trial: trial.share):
        best = next(group)
        if best.scores and share < 1 and not any(t.changes == best.changes and t.share > share for t in trials):
            yield Trial(f"{best.name}-full", best.changes)


def _work_for(host: str, port: str, study: Study, trials: int | None) -> None:
    _wait_for_chief(host, port)
    start_tensorflow()
    from keras_qa.tuning.tuner import Tuner

    with tempfile.TemporaryDirectory() as folder:  # the chief keeps the oracle's state
        Tuner(study, trials, Path(folder)).work()


def _same_search(study: Study, wanted: SearchRecord) -> SearchRecord | None:
    """The search that the folder already holds, if any."""
    if not (study.out / SEARCH_FILE).exists():
        if any(child.name != locks.LOCK_FILE for child in study.out.glob("*")):
            raise UserError(f"{study.out} holds something other than a search. Choose another --out.")
        return None
    earlier = storage.read_document(study.out / SEARCH_FILE, SearchRecord)
    if changed := storage.differences(earlier.identity, wanted.identity):
        raise UserError(f"{study.out} holds a different search: {'; '.join(changed)}. Choose another --out.")
    return earlier


def _role() -> list[str]:
    """This process's id, and the chief's host and port; or nothing in a search on one machine."""
    values = [os.environ.get(name, "") for name in ROLE_VARIABLES]
    if any(values) and not (all(values) and values[2].isdigit()):
        raise UserError(f"A search on several machines needs all of {', '.join(ROLE_VARIABLES)}, the last a number.")
    return values if all(values) else []


def _wait_for_chief(host: str, port: str) -> None:
    deadline = time.monotonic() + CHIEF_SECONDS
    while True:
        try:
            socket.create_connection((host, int(port)), timeout=5).close()
            return
        except OSError as error:
            if time.monotonic() > deadline:
                raise UserError(f"No chief answers at {host}:{port}. It has not started, or is done.") from error
            time.sleep(1)
