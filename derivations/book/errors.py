"""Why a book was not written."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from derivations.authoring.record import Checked


class BookError(ValueError):
    """Its message says what is wrong and what to do."""


class FailedDerivation(BookError):
    def __init__(self, checked: Checked) -> None:
        self.checked = checked
        message = f"{checked.id} is {checked.verdict}, but should be {checked.expected}."
        for number, step in enumerate(checked.walk(), 1):
            if step is checked.failed_step:
                message += f" Step {number} is {step.result.verdict}: {step.statement}."
                break
        super().__init__(f"{message} No book was written.")
