"""What the browser may send, and the limits on it."""

from __future__ import annotations

from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints, field_validator

#: Bytes in a request, characters in a line, and points in the figure.
MOST_BYTES, LONGEST_LINE, MOST_POINTS = 100_000, 2_000, 40

Text = Annotated[str, StringConstraints(max_length=LONGEST_LINE)]
Coordinate = Annotated[float, Field(ge=0, le=10)]


class Typed(BaseModel):
    line: Text


class Position(BaseModel):
    """The browser keeps the learner's work, and says each time where they are."""

    #: The version of the lesson that the page was made from.
    version: Text
    #: The numbers of the steps that are finished.
    done: list[int] = []


class Answer(Position, Typed):
    #: The lines accepted so far for this step.
    earlier: Annotated[list[Text], Field(max_length=40)] = []


class Points(BaseModel):
    points: Annotated[list[tuple[Coordinate, Coordinate]], Field(max_length=MOST_POINTS)]

    @field_validator("points")
    @classmethod
    def _spread_out(cls, points: list[tuple[float, float]]) -> list[tuple[float, float]]:
        if len({round(x, 6) for x, _ in points}) < 2:
            raise ValueError("a slope needs two points with different x")
        return points
