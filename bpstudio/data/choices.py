"""From a choice made about a column or a row to the settings that carry it out."""

from collections.abc import Iterable, Mapping, Sequence

from bpstudio.data import bound_choices
from bpstudio.data.computed import name_of, reached
from bpstudio.data.data_settings import DataSettings
from bpstudio.data.doubts import Remedy
from bpstudio.data.promises import promised
from bpstudio.data.roles import Role
from bpstudio.data.schema import Schema
from bpstudio.data.table import Table
from bpstudio.errors import StudioError
from bpstudio.wording import listed, quoted


def with_role(
    schema: Schema, names: Sequence[str], role: Role, beside_others: bool = False
) -> DataSettings:
    """Give columns a role. A new target replaces the old ones, unless `beside_others`."""
    settings = schema.settings if role == "input" else with_direction(schema, names, 0)
    before = schema.target_names
    targets, ignored, inputs = (
        tuple(other for other in group if other not in names)
        for group in (before, settings.ignore, settings.input)
    )
    if role == "target":
        targets = (*targets, *names) if beside_others else tuple(names)
        # A formula that was the target may read the new one, so it does not become an input.
        ignored += tuple(
            f.name for f in schema.formulas if f.name in before and f.name not in targets
        )
    return settings.changed(
        target=targets,
        ignore=(*ignored, *names) if role == "ignored" else ignored,
        input=(*inputs, *names) if role == "input" else inputs,
        task=settings.task if targets == before else None,
    )


def with_type(schema: Schema, names: Sequence[str], type: str) -> DataSettings:
    """Give columns the type "number", "category", "date", or "log" for numbers on a log scale."""
    settings = with_direction(schema, names, 0) if type == "category" else schema.settings
    targets = schema.target_names
    categories, numbers, logged = (
        tuple(other for other in group if other not in names)
        for group in (settings.categorical, settings.numeric, schema.logged)
    )
    task = ("regression" if type == "log" else None) if set(names) & set(targets) else settings.task
    return settings.changed(
        target=targets,
        categorical=(*categories, *names) if type == "category" else categories,
        numeric=(*numbers, *names) if type in ("number", "log") else numbers,
        log=(*logged, *names) if type == "log" else logged,
        task=task,
    )


def with_direction(schema: Schema, names: Sequence[str], direction: int) -> DataSettings:
    """Promise that the answer rises with these columns (1) or falls (−1), or promise nothing."""
    found = promised(schema) | dict.fromkeys(names, direction)
    rising, falling = (tuple(name for name in found if found[name] == way) for way in (1, -1))
    return schema.settings.changed(rising=rising, falling=falling)


def with_bounds(
    schema: Schema, name: str, ends: Mapping[str, bound_choices.Choice]
) -> DataSettings:
    """Give one target a floor and a ceiling, in place of what was said of it before."""
    changes = {}
    for end, choice in ends.items():
        earlier = getattr(schema.settings, end)
        others = [text for text in earlier if bound_choices.parsed(text, end)[0] != name]
        changes[end] = (*others, f"{name}={choice}")
    return schema.settings.changed(**changes)


def with_rows(settings: DataSettings, rows: Iterable[int], left_out: bool) -> DataSettings:
    """Leave out the rows with these indices, or put them back."""
    before, numbers = set(settings.leave_out), {row + 1 for row in rows}
    after = before | numbers if left_out else before - numbers
    return settings.changed(leave_out=tuple(sorted(after)))


def with_formula(schema: Schema, old: str | None, text: str | None, role: Role) -> DataSettings:
    """Add a formula column with a role, or replace the one named `old`. No text removes it."""
    settings, name = schema.settings, text and name_of(text)
    texts = [text if formula.name == old else formula.text for formula in schema.formulas]
    changes: dict[str, object] = {"column": tuple(filter(None, texts if old else [*texts, text]))}
    if old and old != name:
        readers = [f.text for f in schema.formulas if old in f.expression.names]
        if readers := readers + [each.text for each in schema.filters if old in each.names]:
            raise StudioError(f"{quoted(old)} is used in {listed(readers)}. Change that first.")

    def others(names: Iterable[str]) -> tuple[str, ...]:
        return tuple(each for each in names if schema.table.column(each).name != old)

    before = schema.target_names
    targets, ignored = others(before), others(settings.ignore)
    if name and role == "target":
        if old not in before:  # the earlier target would give the new one away
            targets, ignored = (), (*ignored, *before)
        targets += (name,)
    elif old and not targets:  # the target goes back to the column that this one stood for
        targets = tuple(n for n in ignored if n in reached(schema.formulas, [old]))[-1:]
        ignored = tuple(each for each in ignored if each not in targets)
    changes |= {
        "target": targets,
        "task": settings.task if targets == before else None,
        "ignore": (*ignored, name) if name and role == "ignored" else ignored,
    }
    keys = ("input", "categorical", "numeric", "log", "rising", "falling")
    for key in keys if old != name or role != "input" else ():
        changes[key] = others(getattr(settings, key))
    return settings.changed(**changes)


def with_remedy(schema: Schema, remedy: Remedy) -> DataSettings:
    """Apply a remedy. A guessed target is written down, so that the change cannot move it."""
    settings = schema.settings
    changes = {
        name: tuple(dict.fromkeys((*getattr(settings, name), *value)))
        if isinstance(value, tuple)
        else value
        for name, value in remedy.changes.items()
    }
    return settings.changed(**{"target": schema.target_names, **changes})


def split_columns(table: Table, split: str) -> list[str]:
    """Return the columns that this kind of split can go by, the likeliest first."""
    kinds = {"time": ("date", "number"), "group": ("category", "text", "date", "number")}
    return [c.name for kind in kinds.get(split, ()) for c in table.columns if c.type == kind]
