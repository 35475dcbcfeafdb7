"""Gets a campaign's missions run: on processes, on threads while they wait for a model, or on an executor."""

import functools
import tempfile
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from pathlib import Path

from curiosity_bt.agent.llm.endpoint import Endpoint
from curiosity_bt.common.errors import InputError
from curiosity_bt.evaluation.campaign.ledger import append_row
from curiosity_bt.evaluation.campaign.mission import ALONE, CampaignMission, Done, Sharing, draw, room_for
from curiosity_bt.evaluation.campaign.spec import Keep
from curiosity_bt.evaluation.workers import Interrupted, processes, spread

_BATCH = 10


class Dispatch:
    """Each way yields the number of missions that have just been recorded."""

    def __init__(self, out: Path, keep: Keep, endpoint: Endpoint) -> None:
        self._out, self._keep, self._endpoint = out, keep, endpoint

    def here(
        self,
        missions: Sequence[CampaignMission],
        *,
        jobs: int,
        concurrency: int | None,
        interrupted: Interrupted,
    ) -> Iterator[int]:
        """A user's modules may hold state, so their missions share a process only if
        `concurrency` asks for it.
        """

        def waits(mission: CampaignMission) -> bool:
            if concurrency:
                return mission.group.planner not in ("baseline", "random")
            return mission.group.planner == "llm" and not mission.group.has_modules

        yield from spread(
            self._run,
            _batches([each for each in missions if not waits(each)]),
            jobs=jobs,
            interrupted=interrupted,
        )
        if waiting := [each for each in missions if waits(each)]:
            # Drawing takes much memory and holds the interpreter's lock, so few do it, and elsewhere if
            # allowed.
            with (
                processes(jobs) if min(jobs, len(waiting) // _BATCH) > 1 else ThreadPoolExecutor(1) as drawers
            ):
                yield from self._on_threads(waiting, concurrency or jobs, drawers, interrupted)

    def _on_threads(
        self, missions: Sequence[CampaignMission], at_once: int, drawers: Executor, interrupted: Interrupted
    ) -> Iterator[int]:
        """With more threads than turns, drawing one mission holds up no other's request."""
        sharing = Sharing(threading.Semaphore(at_once), lambda folder: drawers.submit(draw, folder).result())
        is_over, threads = threading.Event(), ThreadPoolExecutor(at_once + at_once // 2)
        try:
            futures = [
                threads.submit(self._run, [each], lambda: is_over.is_set() or interrupted(), sharing)
                for each in missions
            ]
            yield from (future.result() for future in as_completed(futures))
        finally:
            is_over.set()
            threads.shutdown(cancel_futures=True)

    def on(self, executor: Executor, missions: Sequence[CampaignMission]) -> Iterator[int]:
        """Its workers need not see the folder, and are never sent the key."""
        work = functools.partial(_run_elsewhere, self._keep, self._endpoint.host)
        waiting = {executor.submit(work, batch) for batch in _batches(missions)}
        try:
            for future in as_completed(waiting):
                waiting.remove(future)
                for name, done, files in future.result():
                    with room_for(self._out / name):
                        for path, content in files.items():
                            (self._out / path).parent.mkdir(parents=True, exist_ok=True)
                            (self._out / path).write_bytes(content)
                        append_row(self._out, *done)
                    yield 1
        finally:
            for future in waiting:
                future.cancel()

    def _run(
        self, missions: Sequence[CampaignMission], interrupted: Interrupted, sharing: Sharing = ALONE
    ) -> int:
        for count, mission in enumerate(missions):
            if interrupted():
                return count
            with room_for(self._out / mission.name) as is_a_retry:
                keep = "all" if is_a_retry else self._keep
                if (done := mission.run(self._out, keep, self._endpoint, interrupted, sharing)) is None:
                    return count
                append_row(self._out, *done)
        return len(missions)


def _batches(missions: Sequence[CampaignMission]) -> list[Sequence[CampaignMission]]:
    quick = [mission for mission in missions if mission.group.planner in ("baseline", "random")]
    slow = [[mission] for mission in missions if mission.group.planner not in ("baseline", "random")]
    return [*slow, *(quick[index : index + _BATCH] for index in range(0, len(quick), _BATCH))]


def _run_elsewhere(
    keep: Keep, host: str, missions: Sequence[CampaignMission]
) -> list[tuple[str, Done, dict[str, bytes]]]:
    """Returns the name, the row and the files of each."""
    endpoint, results = Endpoint.from_environment(), []
    for mission in missions:
        if mission.group.planner == "llm" and endpoint.host != host:
            raise InputError(
                f"A worker would ask {endpoint.host}, and not {host}. Set the OPENAI_ variables there too."
            )
        with tempfile.TemporaryDirectory() as scratch:
            if done := mission.run(Path(scratch), keep, endpoint, lambda: False):
                paths = (path for path in Path(scratch).rglob("*") if path.is_file())
                results.append(
                    (
                        mission.name,
                        done,
                        {path.relative_to(scratch).as_posix(): path.read_bytes() for path in paths},
                    )
                )
    return results
