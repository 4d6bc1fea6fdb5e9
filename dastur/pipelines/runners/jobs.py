"""A job that a runner has been given, as its launcher sees it."""

import re
from abc import ABC, abstractmethod
from concurrent import futures
from threading import Thread

import apache_beam as beam
from apache_beam.runners.runner import PipelineResult, PipelineState

from dastur.errors import DasturError
from dastur.storage.urls import StoreError

_ERROR_LINE = re.compile(r"^(?:Caused by: )?(?:[\w$]+\.)*([\w$]*(?:Error|Exception)\b.*)", re.M)


class RunningJob(ABC):
    @abstractmethod
    def start(self, pipeline: beam.Pipeline) -> None: ...

    @abstractmethod
    def wait(self, seconds: float) -> bool:
        """Whether the job has ended well within this time. If it has failed, this raises."""

    @abstractmethod
    def cancel(self) -> None:
        """Stop the job, unless it has ended or never began."""


class BeamJob(RunningJob):
    """A job on any runner, through Beam's own interface. Some run all of it inside `start`."""

    def __init__(self) -> None:
        self._result: PipelineResult | None = None
        self._end: futures.Future[str | None] | None = None

    def start(self, pipeline: beam.Pipeline) -> None:
        self._result = pipeline.run()

    def wait(self, seconds: float) -> bool:
        if self._end is None:
            self._end = futures.Future()
            Thread(target=self._await_end, args=[self._result, self._end], daemon=True).start()
        if not futures.wait([self._end], seconds).done:
            return False
        if (state := self._end.result()) not in (None, PipelineState.DONE):
            raise DasturError(f"The job ended as {state}.")
        return True

    def cancel(self) -> None:
        if self._result and not (self._end and self._end.done()):
            self._result.cancel()

    @staticmethod
    def _await_end(result: PipelineResult, end: futures.Future[str | None]) -> None:
        try:
            end.set_result(result.wait_until_finish())
        except Exception as error:
            end.set_exception(error)


def permanent_fault(report: str) -> str | None:
    """A worker's own message, if a runner's report of a failure quotes one."""
    found = re.findall(rf"\b{DasturError.__name__}: (.*)", report)
    return without_step(found[-1]) if found else None


def root_cause(report: str) -> str:
    """The one line that matters in a stack trace of Java's or Python's, which may be pages long."""
    errors = _ERROR_LINE.findall(report)
    line = errors[-1] if errors else report.strip().partition("\n")[0]
    return without_step(line).removeprefix(f"{StoreError.__name__}: ").rstrip(".")


def without_step(message: str) -> str:
    """An error's message without the name of the step, which Beam appends."""
    return re.sub(r" \[while running .*", "", message)
