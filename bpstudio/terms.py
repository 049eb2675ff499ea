"""The field's terms that a newcomer meets in the studio, each with its meaning."""

import re
from collections.abc import Iterator
from functools import lru_cache
from html import escape

TERMS = {
    "½ MSE": "Half the mean squared error, which training makes small. It is measured on the "
    "scaled target, so it is not in the target's units.",
    "Accuracy": "The share of rows that get the right class.",
    "Average precision": "The share of alarms that are right, averaged over the thresholds. "
    "1 is perfect, and guessing gives the class's share of the rows.",
    "Balanced accuracy": "The share that is right within each class, averaged over the classes, "
    "so that a rare class counts as much as a common one.",
    "Cross-validation": "Scoring a method by splitting the rows into parts, called folds. Each "
    "part is predicted by a model that was trained on the others.",
    "Epoch": "One pass through the training rows.",
    "F1": "The harmonic mean of precision and recall. It is high only if both are.",
    "Log loss": "How surprised the model is by the true classes. 0 is perfect, and a confident "
    "mistake costs most.",
    "MAE": "Mean absolute error: the average size of a miss, in the target's units.",
    "Overtraining": "Learning the noise of the training rows, which makes new answers worse.",
    "Patience": "How many epochs training waits for a better validation error before it stops.",
    "Precision": "Of the rows that are given a class, the share that truly have it.",
    "R²": "The share of the target's variance that the model explains. 1 is perfect, and 0 is no "
    "better than guessing the average.",
    "Recall": "Of the rows that truly have a class, the share that are given it.",
    "Residual": "The actual value minus the predicted one.",
    "RMSE": "Root mean squared error: the typical size of a miss, in the target's units. Large "
    "misses count most.",
    "ROC area": "The area under the receiver operating characteristic curve: the chance that a "
    "row of the class is rated above a row of another. 1 is perfect, and 0.5 is guessing.",
    "Test rows": "Rows that are kept out of training, to show how the model does on new ones.",
    "Validation": "Checking the model on rows that it does not learn from. These validation rows "
    "tell training when to stop.",
    "Weight decay": "A penalty on large weights, which keeps the fit smooth.",
    "Activation": "The curve through which a neuron passes its sum. It lets a network bend.",
    "Backpropagation": "Working out the gradient by the chain rule, from the output backwards.",
    "Basis function": "An extra input that is worked out from the others, such as their product.",
    "Convex": "Shaped like one bowl, so that there is no false bottom to get stuck in.",
    "Cross-entropy": "The error for classes: −ln of the probability given to the true class.",
    "Curvature": "How fast the slope changes. It is large in a narrow valley.",
    "Early stopping": "Ending training when the validation error no longer falls.",
    "Error bar": "A range around an answer or a score, which shows how sure it is.",
    "Gradient": "The slope of the error along each weight. It points uphill.",
    "Gradient descent": "Training by many small steps against the gradient.",
    "Hessian": "The table of the error's curvatures, with an entry for each pair of weights.",
    "Hidden layer": "A set of hidden units that read the same inputs.",
    "Hidden unit": "A neuron between the inputs and the outputs.",
    "IRLS": "Iteratively reweighted least squares: Newton's method for logistic regression, in "
    "which each step is a weighted least-squares fit.",
    "Learning rate": "The number by which the gradient is multiplied to make a step.",
    "Local minimum": "A hollow that is lower than all around it, but may not be the lowest.",
    "Log-odds": "ln(p / (1 − p)) for a probability p. It is 0 at even chances.",
    "Logistic regression": "One sigmoid neuron that gives the probability of a class.",
    "Maximum likelihood": "Choosing the weights under which the data are most probable.",
    "Mini-batch": "A few rows whose gradients are averaged for one step.",
    "Momentum": "The share of the last step that is added to the next one.",
    "Neuron": "A unit that multiplies each input by a weight, adds them up with a bias, and may "
    "pass the sum through an activation.",
    "Newton's method": "Stepping to the flat point of a quadratic that has the error's slope and "
    "curvature.",
    "Posterior": "What is believed once the data have been seen.",
    "Saliency": "How much the error would rise if a weight were removed.",
    "Sigmoid": "An S-shaped activation that runs from 0 to 1: 1 / (1 + exp(−a)).",
    "tanh": "The hyperbolic tangent: an S-shaped activation that runs from −1 to 1.",
    "Adam": "An optimiser that learns from mini-batches, and gives each weight its own step size.",
    "BIC": "The Bayesian information criterion: a score for choosing between models, which "
    "rewards a close fit and charges for each parameter. Lower is better.",
    "Blend": "The studio's word for an ensemble: a weighted average of several trained networks.",
    "Calibration": "How well probabilities match what happens. Of the rows that are given 80%, "
    "about 80% should have the class.",
    "Condition number": "The largest curvature divided by the smallest. Gradient descent is slow "
    "where it is large.",
    "Confusion matrix": "A table that counts the rows by their true class and the class that "
    "they were given.",
    "Ensemble": "Several models whose predictions are averaged, which is often more accurate than "
    "any one of them.",
    "Finite difference": "An estimate of a slope, made by changing a weight slightly and "
    "measuring how the error changes.",
    "Gauss-Newton matrix": "An approximation of the Hessian that needs only first derivatives, and "
    "has no negative curvature.",
    "Gaussian process": "A model that averages over all the smooth functions that fit the data, "
    "and so also says how sure each prediction is.",
    "L-BFGS": "Limited-memory Broyden-Fletcher-Goldfarb-Shanno: an optimiser that estimates the "
    "curvature from the last few gradients.",
    "Leak": "An input that gives the target away, and would not be known when a real prediction "
    "is needed. It makes the scores look better than the model is.",
    "Levenberg-Marquardt": "An optimiser for small networks, which takes damped Newton steps with "
    "the Gauss-Newton matrix.",
    "One-hot encoding": "Turning a category into one input for each of its values. The input for "
    "the row's own value is 1, and the others are 0.",
    "Out-of-fold": "Predicted, in cross-validation, by a model that was not trained on that row.",
    "Prediction interval": "A range around a prediction. A 95% interval should hold 95% of new "
    "measurements.",
    "Pruning": "Removing the weights or units that a trained network can do without.",
    "ReLU": "Rectified linear unit: an activation that turns a negative sum into 0, and passes a "
    "positive one unchanged.",
    "Ridge regression": "Linear regression with weight decay.",
    "Shapley value": "An input's share in a prediction: the change that it makes, averaged over "
    "the orders in which the inputs could be changed.",
    "Softmax": "An activation that turns one sum for each class into probabilities that add to 1.",
    "Standard deviation": "The typical distance of values from their mean. It is shortened to SD.",
    "Standard error": "How much an estimate would typically change with another sample of rows.",
}
# The window uses these words too often, and in too many senses, for its tooltips to explain them.
_EVERYDAY = {
    "Bias": "A number that a neuron adds to its sum, whatever its inputs are. Beside variance, the "
    "word means how far the average fit is from the truth.",
    "Error": "One number for how far the answers are from the right ones. Training makes it small.",
    "Network": "Neurons that feed one another.",
    "Optimiser": "The method that changes the weights in training, such as gradient descent.",
    "Prior": "What is believed before the data are seen.",
    "Seed": "A number that fixes the random choices, so that a result can be repeated.",
    "Training": "Changing the weights, step by step, to lower the error.",
    "Weight": "The number by which a neuron multiplies one of its inputs.",
}
TERMS |= _EVERYDAY
_BY_KEY = {term.lower(): term for term in TERMS}
_LONGEST_FIRST = sorted(map(re.escape, _BY_KEY), key=len, reverse=True)
_ANY = re.compile(
    r"(?<![\w-])({})(?:e?s)?(?![\w-])".format("|".join(_LONGEST_FIRST).replace(r"\ ", r"\s+"))
)


def uses(text: str) -> Iterator[tuple[str, int, int]]:
    """Yield each term in `text`, with where it starts and ends."""
    lower = "".join(letter.lower()[0] for letter in text)  # İ would become two characters
    for found in _ANY.finditer(lower):
        yield _BY_KEY[" ".join(found[1].split())], *found.span()


@lru_cache(maxsize=64)  # captions ask at every frame
def explained(text: str, help: str = "") -> str:
    """Return `help`, and under it a line for each term that `text` uses."""
    used = dict.fromkeys(term for term, _, _ in uses(text) if term not in _EVERYDAY)
    help = "" if help in used else help
    return "\n".join(filter(None, (help, *(f"{term}: {TERMS[term]}" for term in used))))


def marked(html: str, known: set[str]) -> str:
    """Make a link of the first use of each term that is not `known`, and add it to those."""
    parts = re.split(r"(<[^>]*>)", html)
    for index, text in list(enumerate(parts))[::2]:
        parts[index], done = "", 0
        for term, start, end in uses(text):
            if term not in known:
                known.add(term)
                meaning = escape(f"<qt>{term}: {escape(TERMS[term])}</qt>")
                link = f'<a href="#{escape(term)}" title="{meaning}">{text[start:end]}</a>'
                parts[index], done = parts[index] + text[done:start] + link, end
        parts[index] += text[done:]
    return "".join(parts)
