"""What the daemon's refusals and silences become."""

from typing import Any


class OrreryError(Exception):
    """A problem document. To answer a question, repeat the call with `**error.choices[i]["options"]`."""

    def __init__(self, problem: dict[str, Any]) -> None:
        super().__init__(problem)
        self.problem = problem
        self.code: str = problem["code"]
        self.detail: str = problem["detail"]
        self.status: int | None = problem.get("status")
        self.line: int | None = problem.get("line")
        self.choices: list[dict[str, Any]] = problem.get("choices", [])

    def __str__(self) -> str:
        place = f" (line {self.line})" if self.line else ""
        choices = "".join(f"\n  {choice['label']}: {choice['options']}" for choice in self.choices)
        return f"{self.code}: {self.detail}{place}{choices}"


class JobError(OrreryError):
    """A job failed, or was cancelled."""


class UnreachableError(OrreryError):
    """No whole answer came from the daemon."""
