"""Sizes past which input is refused, before memory is spent on it."""

from dataclasses import dataclass

from bpstudio.errors import StudioError


@dataclass(frozen=True)
class Limit:
    """A largest size, with the advice to give to someone who exceeds it."""

    most: int
    unit: str
    advice: str

    def refusal(self, amount: int, subject: str) -> str:
        """Return the sentence that refuses this amount, or "" if it is within the limit."""
        if amount <= self.most:
            return ""
        return (
            f"{subject} has {amount:,} {self.unit}, past the limit of {self.most:,}. {self.advice}"
        )

    def check(self, amount: int, subject: str) -> None:
        if refusal := self.refusal(amount, subject):
            raise StudioError(refusal)


DATA_FILE = Limit(2_000_000_000, "bytes", "Save a sample of its rows, under 2 GB, and open that.")
MODEL_FILE = Limit(4_000_000_000, "bytes", "No model made here is over 4 GB; check the file.")
LESSON_FILE = Limit(100_000_000, "bytes", "Use fewer steps, or a sample of the rows.")
COLUMNS = Limit(10_000, "columns", "Remove the columns that you do not need.")
BASIS = Limit(10_000, "inputs", "Use fewer columns, a lower degree or fewer functions.")
WEIGHTS = Limit(1_000_000, "weights", "Use fewer hidden units or fewer inputs.")
HESSIAN = Limit(
    5_000,
    "weights to train",
    "That limit is for methods that hold the full Hessian. Use newton-cg or lbfgs, which do not.",
)
FORMULAS = Limit(100, "formulas or rules", "Use fewer, or work some of them out in the file.")
FORMULA_CELLS = Limit(500_000_000, "cells", "Use fewer formulas, or a sample of the rows.")
TERMS = Limit(20, "terms", "Ask for fewer, or fit a network, which has no such limit.")
RUNS = Limit(500, "runs", "Plan fewer now, and the rest once these have their results.")
FACTORS = Limit(100, "factors", "Ignore the columns that you do not set (--ignore).")
CANDIDATES = Limit(200_000, "rows", "List a sample of them, or give each factor's range instead.")
STUDENTS = Limit(1_000, "students", "Split the class, and set each part homework of its own.")
HAND_INS = Limit(10_000, "files", "Give a folder that holds only this homework's hand-ins.")
CLASSES = Limit(500, "classes", "Choose another target, or treat this one as a number.")
ENCODED_CELLS = Limit(500_000_000, "cells", "Use fewer rows, or ignore columns with many levels.")
