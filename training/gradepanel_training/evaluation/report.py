"""`report.html`: one page that needs no other file."""

from pathlib import Path

from gradepanel.tasks.disease import describe_classes, guarded_grades
from gradepanel_training.bootstrap import DRAWS, LEAST_PATIENTS
from gradepanel_training.evaluation.metrics import Metrics
from gradepanel_training.evaluation.plots import accuracy, curves, distributions, latent, raters
from gradepanel_training.evaluation.report_columns import report_columns
from gradepanel_training.evaluation.results import Results
from gradepanel_training.evaluation.summary import departure_sentence
from gradepanel_training.fitting.methods import PRIOR
from gradepanel_training.pages.html_page import write_page
from gradepanel_training.pages.plot_style import report_style
from gradepanel_training.pages.workload_plot import workload_plot
from gradepanel_training.scoring.boundaries import positive_classes
from gradepanel_training.scoring.inference import PERMUTATIONS


def write_report(results: Results, metrics: Metrics, path: Path) -> None:
    ratings, cohort = results.ratings, results.cohort
    folders, rows = results.folders(), results.section("methods")
    leading_method = metrics.leading.partition(" (")[0]
    # Every method of every folder would crowd the plots, and each folder has a report of its own.
    drawn = [own[leading_method] for own in folders.values()] if len(folders) > 1 else list(rows)
    learnt = {name: rows[name] for name in drawn if name != PRIOR}
    first = {name: row.repeats[0] for name, row in learnt.items()}
    scored = {name: row.scored for name, row in learnt.items()}
    panels = results.section("panels")
    if panels and "consensus" in learnt:
        panels = {"consensus": learnt["consensus"]} | panels
    several = bool((ratings.counts.sum(axis=1) > 1).any())
    sides = positive_classes(ratings.task, results.design.boundary)
    sides_in_words = {name: describe_classes(name, positive) for name, positive in sides.items()}
    departures = metrics.rater_bias.systematic if metrics.rater_bias else []
    with report_style():
        plots = {
            "roc": accuracy.roc_curves(
                {name: metrics.boundaries[name] for name in learnt},
                metrics.leading,
                metrics.raters.against_reference,
            ),
            "entropy": distributions.entropy_scatter(ratings, first),
            "examples": distributions.example_distributions(ratings, first, results.design.seed),
            "rejection": curves.rejection_curves(scored),
            "calibration": curves.grade_calibration(scored),
            "splits": curves.split_calibration(scored),
            "agreement": raters.agreement_matrix(cohort) if cohort.named_raters else None,
            "own_f1": raters.own_against_consensus(metrics.virtual_raters),
            "panel_f1": raters.f1_by_label_set(metrics.panel_f1),
            "panel_calibration": curves.grade_calibration({name: row.scored for name, row in panels.items()}),
        }
        latents = {
            name: (latent.raters_in_latent_space(found, cohort), latent.grades_in_latent_space(found, cohort))
            for name, row in learnt.items()
            if (found := row.fits[0].latent_map)
        }
        write_page(
            "evaluation.html",
            path,
            metrics=metrics,
            design=metrics.design,
            task=ratings.task,
            raters=len(cohort.raters) if cohort.named_raters else None,
            first_diseased=guarded_grades(ratings.task)[0],
            folders=folders,
            leading_method=leading_method,
            sides=sides_in_words,
            departures=[(departure_sentence(each, ratings.task), each.p_holm) for each in departures],
            columns=report_columns(ratings, several, sides_in_words),
            several=several,
            by_patient=ratings.patients != ratings.cases,
            plots=plots,
            latents=latents,
            workloads={name: workload_plot(metrics.flags[name].first_repeat) for name in learnt},
            draws=DRAWS,
            permutations=PERMUTATIONS,
            least_patients=LEAST_PATIENTS,
        )
