"""Works out a line of the Backprop tab's arithmetic."""

import math
import re


def calculated(line):
    text = re.sub(r"\[\d+ more terms: (.*?)\]", r"(\1)", line.removeprefix("= "))
    text = re.sub(r"×10\^\{(.*?)\}", r"e\1", text).replace("^{2}", "**2")
    text = re.sub(r"\|(.*?)\|", r"abs(\1)", text)
    text = text.translate(str.maketrans({"×": "*", "−": "-", "½": "0.5"}))
    return eval(text, {"exp": math.exp, "ln": math.log, "tanh": math.tanh})
