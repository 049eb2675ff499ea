"""Arranges the tab, the views and the lists that a lesson's step names."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bpstudio.gui.app.tabs import TABS, Tabs
from bpstudio.gui.views.view import View
from bpstudio.gui.widgets import theme

if TYPE_CHECKING:
    from bpstudio.study.workspace.lesson import Step

# Among a step's views, these stand for the docks and the tab bar.
SETTINGS, TAB_BAR = "settings", "tabs"
DOCKS = ("data", SETTINGS, "selection")
PANELS = (*DOCKS, TAB_BAR)


def check_ids(tabs: Tabs, step: Step, all_ids: bool) -> None:
    from bpstudio.study.workspace.lesson import one_of

    kind = TABS[one_of(TABS, step.tab, "tab")].kind
    given = step.question.given if step.question else ()
    if not (all_ids and (step.fill or step.show or step.views or given)):
        return
    views = tabs.built(kind).findChildren(View)
    for name in filter(None, (step.fill, *step.views, *given)):
        one_of(sorted([*PANELS, *(view.objectName() for view in views)]), name, "view")
    choices = tabs.choice_ids[kind]
    for name, entry in step.show.items():
        if entries := choices[one_of(choices, name, "list")]:
            one_of(entries, entry, name)


def arrange(tabs: Tabs, step: Step, everything: bool = False) -> set[str]:
    """Show the step's tab, views and choices, and return the names that nothing matched."""
    page = tabs.open(TABS[step.tab].kind)
    tabs.setFocus()
    page.show()  # Qt would show a new page later, and its lists would still be empty
    # A step may also name a list by a column's name, or two lists by one title.
    tried = [
        (key, choice.accessibleName(), choice.choose(step.show[key]))
        for choice in page.choices()
        for key in step.show.keys() & {choice.objectName(), choice.accessibleName()}
    ]
    done = {title for _, title, found in tried if found}
    missed = set(step.show) - {key for key, title, _ in tried if title in done}
    stage_views(tabs, step, everything)
    return missed | ({step.fill} if step.fill and not (page.filled or everything) else set())


def stage_views(tabs: Tabs, step: Step, everything: bool = False) -> None:
    """Show only the step's views. With `everything`, or if it names none, show the whole tab."""
    page = tabs.built(TABS[step.tab].kind)
    page.spoken_of = step.views
    page.show_only(())
    if everything:
        return
    names = [step.fill] if step.fill else [name for name in step.views if name not in PANELS]
    views = {view.objectName(): view for view in page.findChildren(View)}
    if step.fill in views and not theme.on_stage():
        views[step.fill].fill.setChecked(True)
    else:
        page.show_only(names)
