"""What the working calls each unit and weight, in words and in formulas."""

from bpstudio.core.topology import BIAS
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.names import names_of


class Symbols:
    """The symbols for one network's units and weights."""

    def __init__(self, experiment: Experiment) -> None:
        self._topology = experiment.network.topology
        self._outputs = self._topology.layers[-1].units
        # Unquoted, a class's name would read as a result: Weighted sum of digit = 0.
        names = names_of(experiment).items()
        self.names = {unit: f"“{name}”" if "=" in name else name for unit, name in names}
        if len(self._outputs) == 1:
            self.names[self._outputs[0]] = "output"  # its column's name would read as the target

    def tag(self, unit: int) -> str:
        """Return a unit's short subscript, whatever the columns are called."""
        layer, position = self._topology.place(unit)
        if unit in self._outputs:
            return f"y{position + 1}" if len(self._outputs) > 1 else "y"
        return self.names[unit] if layer else f"x{position + 1}"

    def a(self, unit: int) -> str:
        return f"a_{{{self.tag(unit)}}}"

    def delta(self, unit: int) -> str:
        return f"δ_{{{self.tag(unit)}}}"

    def output(self, letter: str, unit: int) -> str:
        several = len(self._outputs) > 1
        return f"{letter}_{{{self._outputs.index(unit) + 1}}}" if several else letter

    def z(self, unit: int) -> str:
        layer, position = self._topology.place(unit)
        if unit in self._outputs:
            return self.output("y", unit)
        return f"z_{{{self.tag(unit)}}}" if layer else f"x_{{{position + 1}}}"

    def w(self, weight_index: int) -> str:
        source, target = self._topology.ends(weight_index)
        tag = self.tag(target)
        return f"b_{{{tag}}}" if source == BIAS else f"w_{{{tag},{self.tag(source)}}}"

    def link_name(self, weight_index: int) -> str:
        return " → ".join(self.names[unit] for unit in self._topology.ends(weight_index))
