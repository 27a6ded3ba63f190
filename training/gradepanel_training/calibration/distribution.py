"""Fitting a head's probabilities, and how votes scatter around them, to held-out votes."""

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import gammaln

from gradepanel.triage.calibration import rescale
from gradepanel.values import Floats, Ints

PRIOR_SD = 0.5
"""The prior's spread for the log-temperature and each bias.

It keeps a few dozen cases from bending a head far.
"""
INDEPENDENT_VOTES = 1e4
LEAST_PANEL_CASES = 20


def fit_rescaling(opinions: Floats, counts: Ints) -> tuple[float, Floats]:
    """Fit the temperature and biases under which the mean opinion best predicts each case's
    shares of votes.
    """
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)

    def loss(parameters: Floats) -> float:
        mean = rescale(opinions, float(np.exp(parameters[0])), parameters[1:]).mean(axis=1)
        return float(-(shares * np.log(mean)).sum() + (parameters**2).sum() / (2 * PRIOR_SD**2))

    start = np.zeros(1 + counts.shape[1])
    best = minimize(loss, start, method="L-BFGS-B", bounds=[(-3, 3)] + [(None, None)] * counts.shape[1]).x
    return float(np.exp(best[0])), best[1:]


def fit_concentration(predicted: Floats, counts: Ints) -> float:
    """Fit how closely votes follow the distribution, by Dirichlet-multinomial likelihood.

    Only cases with several ratings show how raters differ. With too few, votes are taken as independent,
    which overstates splits and so errs towards review.
    """
    voters = counts.sum(axis=1)
    if (voters > 1).sum() < LEAST_PANEL_CASES:
        return INDEPENDENT_VOTES

    def loss(log_concentration: float) -> float:
        concentration = np.exp(log_concentration)
        weights = concentration * predicted
        by_answer = (gammaln(counts + weights) - gammaln(weights)).sum()
        return float((gammaln(voters + concentration) - gammaln(concentration)).sum() - by_answer)

    return float(np.exp(minimize_scalar(loss, bounds=(np.log(0.05), np.log(INDEPENDENT_VOTES))).x))
