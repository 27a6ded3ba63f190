"""How far raters agree, as pure functions of arrays.

`answers` is cases × raters, and negative where a rater gave none. `counts` is cases × answers, in votes.
"""

from gradepanel_training.agreement.alpha import krippendorff_alpha, pairwise_alpha
from gradepanel_training.agreement.difficulty import case_difficulty, difficulty_levels
from gradepanel_training.agreement.kappa import fleiss_kappa
from gradepanel_training.agreement.lean import lean_by_class, rater_lean
from gradepanel_training.agreement.staple import staple, staple_grade

__all__ = [
    "case_difficulty",
    "difficulty_levels",
    "fleiss_kappa",
    "krippendorff_alpha",
    "lean_by_class",
    "pairwise_alpha",
    "rater_lean",
    "staple",
    "staple_grade",
]
