"""What the user asks of a plan: the aims, what is said of each factor, and the rules."""

from collections.abc import Collection
from functools import partial
from typing import Any, Self

from pydantic import Field

from bpstudio import limits
from bpstudio.settings import Settings, setting
from bpstudio.study.explore.aims import Aim, Pairs, Texts, aims_from, bound_ends, pairs, several
from bpstudio.study.prediction.rows import Cell
from bpstudio.wording import quoted, typed_number


class Factor(Settings):
    """What is said of one factor. Whatever is left out is taken from the table."""

    low: float | None = None
    high: float | None = None
    step: float | None = Field(None, ge=0)  # 0 lets a column of whole numbers take any value
    levels: tuple[str, ...] = ()  # the only values that it may take
    fixed: Cell | None = None


class Brief(Settings):
    """The question that a plan answers."""

    aims: tuple[Aim, ...] = ()
    factors: dict[str, Factor] = Field(default_factory=dict)
    rules: tuple[str, ...] = ()
    formulas: tuple[str, ...] = ()  # names for aims and rules, as in "cost = 3 * a + b"
    lifted: tuple[str, ...] = ()  # columns whose habits are not to be kept
    runs: int = setting(5, "Runs", "How many runs to plan.", ge=1, limit=limits.RUNS)
    seed: int = setting(0, "Seed", "The same seed gives the same plan.", ge=0)

    def saying(self, name: str, **changes: object) -> Self:
        factor = self.factors.get(name, Factor()).changed(**changes)
        return self.changed(factors={**self.factors, name: factor})

    @classmethod
    def of_options(
        cls,
        columns: Collection[str] = (),
        *,
        maximize: Texts = None,
        minimize: Texts = None,
        match: Pairs = None,
        fix: Pairs = None,
        bound: Pairs = None,
        levels: Pairs = None,
        step: Pairs = None,
        whole: Texts = None,
        require: Texts = None,
        column: Texts = None,
        lift: Texts = None,
        **settings: Any,
    ) -> Self:
        """Build a brief from the command line's options. Mappings may replace NAME=VALUE."""
        brief = cls.of(
            aims=aims_from(maximize, minimize, match),
            rules=several(require),
            formulas=several(column),
            lifted=several(lift),
            **{name: value for name, value in settings.items() if value is not None},
        )
        for name, span in pairs(bound, columns):
            low, high = bound_ends(name, span, partial(_number, name))
            brief = brief.saying(name, low=low, high=high)
        for name, given in pairs(levels, columns):
            texts = given.split(",") if isinstance(given, str) else map(str, given)
            brief = brief.saying(name, levels=tuple(filter(None, map(str.strip, texts))))
        for name, size in [*((name, 1) for name in several(whole)), *pairs(step, columns)]:
            brief = brief.saying(name, step=_number(name, size))
        for name, cell in pairs(fix, columns):
            brief = brief.saying(name, fixed=str(cell))
        return brief


def _number(name: str, given: object) -> float:
    return typed_number(str(given), quoted(name))
