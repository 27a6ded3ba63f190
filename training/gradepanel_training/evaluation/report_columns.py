"""Which figures each of the report's tables shows."""

import re
from collections.abc import Mapping

from gradepanel_training.evaluation.rater_comparison import deciding_figure
from gradepanel_training.ratings.ratings import Ratings

Column = tuple[str, str, str]
"""A figure's key, heading and number format."""


def report_columns(
    ratings: Ratings, several_ratings: bool, sides: Mapping[str, str]
) -> dict[str, list[Column]]:
    """Return each table's columns. `sides` has each boundary in words."""
    task = ratings.task
    staple = [("kappa_staple", "Unweighted kappa, STAPLE ↑", ".3f")] if ratings.named_raters else []
    kl, raw = ("kl", "KL ↓", ".3f"), ("kl_uncalibrated", "KL, uncalibrated ↓", ".3f")
    spread = [("spearman", "Spearman ↑", ".3f"), ("auc", "AUC ↑", ".3f")] if several_ratings else []
    kappa = ("kappa", "Linear kappa ↑" if task.ordinal else "Kappa ↑", ".3f")
    accuracy, f1 = ("accuracy", "Accuracy ↑", ".1%"), ("f1", "Macro F1 ↑", ".3f")
    ece = ("ece", "ECE, agreement ↓", ".3f")
    flag = [
        ("cleared_share", "Cleared", ".1%"),
        ("missed_share", "Disease missed ↓", ".1%"),
        ("cleared_error", "Cleared, wrong ↓", ".1%"),
    ]
    unfamiliar = ("unfamiliar", "Unfamiliar", ".1%")
    linear = [("kappa_linear", "Linear kappa ↑", ".3f")] if not task.ordinal and len(task.classes) > 2 else []
    quadratic = [("kappa_quadratic", "Quadratic kappa ↑", ".3f")] if deciding_figure(task) != "kappa" else []
    at_sides = [
        (f"{key}_{name}", f"{key.capitalize()}, {words} ↑", ".1%")
        for name, words in sides.items()
        for key in ("sensitivity", "specificity")
    ]
    tables = {
        "deciding": quadratic or [kappa],
        "raters": [*(quadratic or [kappa]), accuracy, f1, *at_sides[: 2 * task.ordered]],
        "raters_in_full": [*quadratic, kappa, accuracy, f1, *at_sides],
        "rater": [*(quadratic or [kappa]), *at_sides[: 2 * task.ordered]],
        "diagnostic": [
            ("auc", "ROC area ↑", ".3f"),
            ("sensitivity", "Sensitivity ↑", ".1%"),
            ("specificity", "Specificity ↑", ".1%"),
            ("ppv", "PPV ↑", ".1%"),
            ("npv", "NPV ↑", ".1%"),
        ],
        "papers": [kl, raw, *spread, kappa],
        "encoders": [kl, *spread[:1], *(quadratic or [kappa]), *flag[:2]],
        "tested": [f1, ("f1_uncalibrated", "F1, uncalibrated ↑", ".3f"), kl, raw, *spread],
        "grading": [accuracy, f1, *quadratic, kappa, *linear, *staple],
        "boundaries": [(f"accuracy_from_{name}", f"{name} or above ↑", ".1%") for name in task.boundaries],
        "calibration": [
            ece,
            ("ece_probability", "ECE, top probability ↓", ".3f"),
            ("entropy", "Mean entropy", ".3f"),
        ],
        "splits": [
            ("split_predicted", "Splits predicted", ".1%"),
            ("split_observed", "Splits observed", ".1%"),
            ("split_brier", "Brier ↓", ".3f"),
            ("split_brier_constant", "Brier of a constant guess", ".3f"),
        ],
        "flag": [
            *flag,
            unfamiliar,
            ("set_coverage", "Set coverage", ".1%"),
            ("set_size", "Set size ↓", ".2f"),
        ],
        "panels": [kl, *spread[:1], kappa, f1, ece],
        "groups": [kl, *spread[:1], kappa, *flag, unfamiliar],
    }
    return {
        name: [
            (key, re.sub(" (?=[↑↓])", "\N{NO-BREAK SPACE}", heading), style)
            for key, heading, style in columns
        ]
        for name, columns in tables.items()
    }
