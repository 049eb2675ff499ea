"""Writes `glossary.md` from `bpstudio/terms.py`. Run it after changing a term."""

from pathlib import Path

from bpstudio.terms import TERMS

PAGE = Path(__file__).with_name("glossary.md")
HEAD = """# Glossary

Look up the terms of machine learning and statistics that the studio uses. The window's
tooltips and the [lessons](lessons.md) explain them in the same words.
"""
# MkDocs, GitHub and Help > Manual give a heading the same anchor only if it is in ASCII.
SPELLED_OUT = {"½ MSE": "Half MSE", "R²": "R-squared"}


def page() -> str:
    entries = TERMS.copy()
    for term, heading in SPELLED_OUT.items():
        entries[heading] = f"{entries.pop(term)} It is written {term}."
    headings = sorted(entries, key=str.lower)
    return HEAD + "".join(f"\n## {heading}\n\n{entries[heading]}\n" for heading in headings)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
