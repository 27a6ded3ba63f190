"""`gradepanel calibrate`"""

from gradepanel_cli.bundles import open_bundle, report_written
from gradepanel_cli.options import FeaturesOption, ModelOption, SeedOption
from gradepanel_cli.progress import stderr
from gradepanel_cli.table_options import Table, load_table, takes_table
from gradepanel_cli.training_options import (
    BundleOutOption,
    GoalOptions,
    JoinOption,
    SkipMissingOption,
    takes_goal,
)


@takes_table
@takes_goal
def calibrate(
    table: Table,
    flag: GoalOptions,
    features: FeaturesOption,
    model: ModelOption,
    out: BundleOutOption,
    join: JoinOption = None,
    skip_missing: SkipMissingOption = False,
    seed: SeedOption = 0,
) -> None:
    """Refit a model's probabilities, flag and familiar slides on a site's own cases, as a new version.

    With no budget or promise given, the model's own is kept.
    """
    goal, bundle = flag.goal(), open_bundle(model)
    ratings = load_table(table, bundle.manifest.task)
    from gradepanel_training.bundles import recalibration

    report_written(
        recalibration.calibrate(
            ratings,
            features,
            bundle,
            out,
            join=join or [],
            goal=goal,
            seed=seed,
            skip_missing=skip_missing,
            report=stderr.print,
        )
    )
