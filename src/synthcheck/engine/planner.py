"""Advances coroutines until all of them wait for summaries, then has those filled together."""

from collections.abc import Awaitable, Callable, Coroutine, Generator
from dataclasses import dataclass
from typing import Any

from synthcheck.engine.forks import refuse_fork
from synthcheck.engine.passes import Passes
from synthcheck.output import scratch_scope
from synthcheck.summaries.base import Budget, Call, Release, Request, Summary, gather


@dataclass(slots=True, eq=False)
class _Job:
    """A summary or a coroutine: the jobs that wait for it, and in the end its answer or error."""

    waiters: list[_Job]
    coroutine: Coroutine[Any, Any, Any] | Generator[Any, Any, Any] | None = None
    needs: list[_Job] | None = None
    unmet: int = 0
    done: bool = False
    answer: Any = None
    error: Exception | None = None


class _Planner:
    def __init__(self, budget: Callable[[], int]) -> None:
        self.budget = budget
        self.shared: dict[Any, _Job] = {}
        self.ready: list[_Job] = []
        self.wanted: dict[Summary[Any], _Job] = {}
        self.open: set[_Job] = set()
        self.bulky: list[Summary[Any]] = []

    def job(self, need: Any) -> _Job:
        if type(need) is Budget:
            return _Job([], done=True, answer=self.budget())
        if type(need) is Release:
            while self.bulky:
                del self.shared[self.bulky.pop()]
            return _Job([], done=True)
        key = (need.function, need.args) if type(need) is Call else need
        shared = isinstance(need, Request)
        if shared and (known := self.shared.get(key)):
            return known
        job = _Job([])
        if shared:
            self.shared[key] = job
        if isinstance(need, Summary):
            self.wanted[need] = job
        else:
            work = need.function(*need.args) if isinstance(need, Call) else need
            job.coroutine = work.__await__() if isinstance(work, gather) else work
            self.ready.append(job)
            self.open.add(job)
        return job

    def advance(self, job: _Job) -> None:
        assert job.coroutine is not None
        while not job.unmet:
            try:
                if job.needs is None:
                    needs = job.coroutine.send(None)
                elif error := next((need.error for need in job.needs if need.error), None):
                    needs = job.coroutine.throw(error)
                else:
                    needs = job.coroutine.send([need.answer for need in job.needs])
            except StopIteration as stop:
                return self.finish(job, stop.value)
            except Exception as raised:  # It is raised again in whoever awaits this job.
                job.error = raised
                return self.finish(job, None)
            job.needs = list(map(self.job, needs))
            for need in job.needs:
                if not need.done:
                    need.waiters.append(job)
                    job.unmet += 1
        return None

    def finish(self, job: _Job, answer: Any) -> None:
        job.done, job.answer, job.needs, job.coroutine = True, answer, None, None
        self.open.discard(job)
        for waiter in job.waiters:
            waiter.unmet -= 1
            if not waiter.unmet:
                self.ready.append(waiter)
        job.waiters = []

    def run(
        self, work: Awaitable[Any], fill: Callable[[list[Summary[Any]]], dict[Any, Any]]
    ) -> Any:
        root = self.job(work)
        try:
            while not root.done:
                ready, self.ready = self.ready, []
                for job in ready:
                    self.advance(job)
                if not ready:
                    for request, answer in fill(list(self.wanted)).items():
                        self.finish(self.wanted.pop(request), answer)
                        if request.bulky:
                            self.bulky.append(request)
        finally:
            for job in self.open:
                assert job.coroutine is not None
                job.coroutine.close()
        if root.error:
            raise root.error
        return root.answer


def run[T](work: Awaitable[T], passes: Passes | None = None) -> T:
    """Run a coroutine that awaits summaries, and give its result."""
    refuse_fork()
    with scratch_scope(), passes or Passes() as engine:
        result: T = _Planner(engine.budget).run(work, engine.fill)
    return result
