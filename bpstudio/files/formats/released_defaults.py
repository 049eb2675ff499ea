"""What versions 1 and 2 left unsaid: their default data settings, and the kinds of their steps."""

from bpstudio.files.formats.versions import Document

# Version 3 changed these settings' defaults. A migration writes the earlier ones down.
_EARLIER_DEFAULTS: Document = {
    "split": "random",
    "log_shift": "one",
    "floor": ["none"],
    "ceiling": ["none"],
    "missing_codes": False,
    "detection_limits": False,
    "partial_targets": False,
    "small_table_care": False,
}
# They recorded each step only as a sentence, whose first words tell its kind.
_KINDS = {
    "Trained": "training",
    "Auto Fit": "search",
    "Made by Auto Fit": "search",
    "The threshold": "threshold",
}


def with_earlier_defaults(data_settings: Document) -> Document:
    """Fill in each data setting that an older file left to its default."""
    settings = _EARLIER_DEFAULTS | data_settings
    if settings.get("balance_classes") is True:  # it weighted the rows, and left the decision alone
        settings |= {"balance_classes": False, "weight_classes": True}
    return settings


def kind_of_step(sentence: object) -> str:
    return next((kind for lead, kind in _KINDS.items() if str(sentence).startswith(lead)), "other")
