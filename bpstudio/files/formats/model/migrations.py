"""Each step takes a model file from one version to the next. A released step never changes."""

from bpstudio.files.formats.versions import Document, Migration


def _only_additions(model: Document) -> Document:
    """Version 2 has further fields, and each may be absent."""
    return model


STEPS: tuple[Migration, ...] = (_only_additions,)
