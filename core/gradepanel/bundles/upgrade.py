"""What a manifest of an earlier format means today. Its folder is never changed."""

from typing import Any

from gradepanel.tasks.disease import diseases
from gradepanel.tasks.task import Task
from gradepanel.triage.policy import DiseaseBound, Policy, why_classes_are_not_told_apart


def policy_of_format_1(policy: Policy, task: Task, validation: dict[str, Any]) -> Policy:
    """Return a format 1 bundle's policy, which clears no case as free of disease.

    It holds no held-out predictions to bound missed disease by.
    """
    bounds = {name: DiseaseBound(patients=None, flag_from=0) for name in diseases(task)}
    kappa = validation.get("figures", {}).get("kappa")
    if kappa is not None and (cause := why_classes_are_not_told_apart(kappa)):
        policy = policy.with_all_flagged(cause)
    return policy.model_copy(update={"disease_bounds": bounds})
