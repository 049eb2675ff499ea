"""What a lesson file holds, in the current version."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

Options = dict[str, Any]  # spelled as the command line's flags are


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class StepRecord(_Record):
    """One `[[step]]` table. `tab`, `show` and `fill` hold ids."""

    title: str
    text: str = ""
    do: str = ""
    look: str = ""
    picture: str = Field("", pattern=r"^[A-Za-z0-9+/=\s]*$")  # a PNG file in base64
    tab: str = "train"
    show: dict[str, str] = Field(default_factory=dict)
    fill: str = ""
    views: tuple[str, ...] = ()
    trained: bool = False
    by_hand: bool = False
    raw_weights: bool | None = None
    data: Options | None = None
    network: Options | None = None
    training: Options | None = None
    race: Options | None = None
    reshaping: Options | None = None
    backprop: Options | None = None
    slide: Options | None = None
    ask: str = ""
    choices: tuple[str, ...] = Field((), max_length=6)
    right: int | None = Field(None, ge=1)
    reasons: tuple[str, ...] = ()
    number: float | None = Field(None, allow_inf_nan=False)
    tolerance: float | None = Field(None, ge=0, allow_inf_nan=False)
    goal: str = ""
    answer: str = ""
    given: tuple[str, ...] = ()
    run: bool = True
    raced: int = Field(0, ge=0, le=1_000_000)
    compared: int = Field(0, ge=0)
    project: str = ""  # a project file in base64, which takes the place of every set-up above


class LessonRecord(_Record):
    """The whole file."""

    format_version: Literal[3]
    title: str
    summary: str = ""
    check_ids: bool = True  # whether it is refused if a `show` or a `fill` matches nothing
    step: tuple[StepRecord, ...] = Field(min_length=1, max_length=100)
