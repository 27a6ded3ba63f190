"""What was cleared and what was missed, in counts. Every report leads with it."""

from gradepanel.tasks.disease import describe_classes, first_diseased, grade_groups
from gradepanel.tasks.task import Task
from gradepanel_training.ratings.phrases import count_of
from gradepanel_training.scoring.validation import Validation


def clearance_sentence(subject: str, validation: Validation, task: Task, cases: str) -> str:
    """Return a sentence such as "It cleared 12 of 40 test cases. Of the 19 that were GG1 or above, it cleared
    1 as benign".
    """
    cleared = validation.flagged.of - validation.flagged.count
    opening = f"{subject} cleared {cleared:,} of {count_of(validation.cases, cases)}"
    if (missed := validation.missed_disease) is None:
        return f"{opening}."
    if not task.ordered:
        return f"{opening}, {missed.count:,} of them as the wrong class."
    first = first_diseased(task)
    disease = describe_classes(task.classes[first], grade_groups(task)[first - 1])
    if not missed.of:
        return f"{opening}. None was {disease}, so missed disease has not been measured."
    return (
        f"{opening}. Of the {missed.of:,} that were {disease}, it cleared {missed.count:,} as "
        f"{' or '.join(task.classes[:first])} (95% interval {missed.low:.1%} to {missed.high:.1%})."
    )
