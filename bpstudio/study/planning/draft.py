"""A brief as it was typed, which may be unfinished, and the tables that go with it."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from bpstudio.data.data_settings import DataSettings
from bpstudio.data.table import Table, loose_name
from bpstudio.errors import StudioError
from bpstudio.settings import Settings
from bpstudio.wording import quoted, typed_number

if TYPE_CHECKING:
    from bpstudio.study.planning.brief import Brief

CAMPAIGN = "Campaign"  # the name of a table that began with no file
FactorTexts = tuple[str, str, str, str, str]  # its name, lowest value, highest, step and levels


class Draft(Settings):
    """The texts of a brief. They are kept as they are, so that a slip can be saved and mended."""

    factors: tuple[FactorTexts, ...] = ()
    aims: tuple[tuple[str, str, str], ...] = ()  # a name, a kind, and the value to match
    rules: str = ""  # one to a line
    formulas: str = ""
    others: str = ""  # results that are measured and not aimed at, between commas
    runs: str = ""
    seed: str = ""
    lifted: tuple[str, ...] = ()

    def aim_texts(self, usual: str) -> list[tuple[str, str, str]]:
        """Return the aims that have a name. The first, if it has none, is for the `usual` one."""
        (name, kind, value), *rest = self.aims or [("", "maximize", "")]
        return [
            (name.strip() or usual, kind, value),
            *((n.strip(), k, v) for n, k, v in rest if n.strip()),
        ]

    def brief(self, factors: Sequence[FactorTexts], usual_aim: str) -> Brief:
        """Read the texts, or raise the first slip in them."""
        from bpstudio.study.explore.aims import aims_from
        from bpstudio.study.planning.brief import Brief

        names = [loose_name(name) for name, *_ in factors]
        aims = self.aim_texts(usual_aim)
        highest, lowest = (
            [n for n, k, _ in aims if k == kind] for kind in ("maximize", "minimize")
        )
        read = aims_from(highest, lowest, {n: value for n, k, value in aims if k == "match"})
        brief = Brief.of_options(require=_lines(self.rules), column=_lines(self.formulas)).changed(
            aims=sorted(read, key=lambda aim: aim.name != aims[0][0]),
            lifted=[name for name in self.lifted if loose_name(name) in names],
            **{key: text for key in ("runs", "seed") if (text := getattr(self, key).strip())},
        )
        for name, *texts, levels in factors:
            if not loose_name(name) or names.count(loose_name(name)) > 1:
                raise StudioError("Give each factor a name of its own.")
            low, high, step = (typed_number(t, quoted(name)) if t else None for t in texts)
            brief = brief.saying(name, low=low, high=high, step=step, levels=between_commas(levels))
        return brief


def between_commas(text: str) -> tuple[str, ...]:
    """Split a list at its semicolons if it has any, so that 0,5 can be a number, or else commas."""
    return tuple(filter(None, map(str.strip, text.split(";" if ";" in text else ","))))


def _lines(text: str) -> Collection[str]:
    return [line for line in text.splitlines() if line.strip()]


@dataclass(frozen=True)
class Planning:
    """The Plan tab's part of a workspace.

    A new campaign has nothing to learn from, so its table is kept `apart`, and the workspace's
    experiment is a blank that is not shown. With enough results the table becomes the open data.
    """

    draft: Draft = field(default_factory=Draft)
    apart: bool = False
    runs: Table | None = None  # while apart
    settings: DataSettings = field(default_factory=DataSettings)  # of `runs`
    candidates: Table | None = None
    mark: object = field(default_factory=object, compare=False)  # the same through every edit

    @property
    def begun(self) -> bool:
        return self != Planning()
