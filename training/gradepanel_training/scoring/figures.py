"""The papers' figures and ours, as functions of scored cases. A figure that is undefined is None."""

import numpy as np
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

from gradepanel.scoring.divergence import kl_by_case, vote_shares
from gradepanel.scoring.kappa import kappa
from gradepanel.scoring.outcomes import wrong
from gradepanel.triage.assessment import ErrorKind, entropy
from gradepanel.values import Bools, Floats
from gradepanel_training.agreement import misses_consensus
from gradepanel_training.fitting.panels import macro_f1
from gradepanel_training.scoring.scored import Scored


def figures(scored: Scored, errors: ErrorKind = "any") -> dict[str, float | None]:
    ratings, task, grade = scored.ratings, scored.ratings.task, scored.grade
    classes, counts, reference = len(task.classes), ratings.counts, ratings.reference
    shares = vote_shares(counts, classes)
    # One rating has no spread and can't split, so figures about disagreement need two.
    panel, graded_by_panel = counts.sum(axis=1) > 1, counts[:, :classes].sum(axis=1) > 1
    entropies = entropy(shares[graded_by_panel]), entropy(scored.distribution[graded_by_panel])
    split, known = misses_consensus(counts, task)[panel], reference >= 0
    right, top = (grade == reference)[known], scored.distribution.max(axis=1)[known]
    return {
        "kl": _mean(kl_by_case(counts, scored.distribution)),
        "kl_uncalibrated": _mean(kl_by_case(counts, scored.uncalibrated)),
        "spearman": spearman(*entropies),
        "auc": hard_case_auc(*entropies),
        "accuracy": _mean(right),
        "kappa": kappa(reference, grade, classes, linear=task.ordinal),
        "f1": macro_f1(reference, grade, classes),
        "ece": calibration_error(
            np.where(np.isnan(scored.agreement[known]), top, scored.agreement[known]), right
        ),
        "ece_probability": calibration_error(top, right),
        "split_brier": _mean((scored.split_probability[panel] - split) ** 2),
        "split_predicted": _mean(scored.split_probability[panel]),
        "split_observed": _mean(split),
        "set_coverage": _mean((shares * scored.grade_set).sum(axis=1)),
        "set_size": _mean(scored.grade_set.sum(axis=1)),
        "entropy": _mean(entropy(scored.distribution)),
        "flagged": _mean(scored.flagged),
        "unfamiliar": _mean(scored.unfamiliar),
        "cleared_error": _mean(wrong(task, grade, reference, errors)[~scored.flagged]),
    }


def spearman(panel_entropy: Floats, model_entropy: Floats) -> float | None:
    # Rounded, so that equal splits tie whichever classes they fall between.
    first, second = panel_entropy.round(9), model_entropy.round(9)
    return float(spearmanr(first, second).statistic) if min(len(set(first)), len(set(second))) > 1 else None


def hard_case_auc(panel_entropy: Floats, model_entropy: Floats) -> float | None:
    """How well the model's entropy finds cases above the panel's median entropy (its mean, if that is 0)."""
    if not len(panel_entropy):
        return None
    rounded = panel_entropy.round(9)
    hard = rounded > (np.median(rounded) or rounded.mean())
    return float(roc_auc_score(hard, model_entropy)) if 0 < hard.sum() < len(hard) else None


def calibration_error(confidence: Floats, right: Bools) -> float | None:
    """Expected calibration error in bins of 0.1, each closed above."""
    bins = np.clip(np.ceil(confidence * 10 - 1e-9).astype(int) - 1, 0, 9)
    return float(np.abs(np.bincount(bins, right - confidence)).sum() / len(right)) if len(right) else None


def _mean(values: Floats | Bools) -> float | None:
    known = values[np.isfinite(values)]
    return float(known.mean()) if len(known) else None
