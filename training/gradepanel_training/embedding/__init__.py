"""A cohort's slides or patches, embedded into a folder of bags."""

from gradepanel_training.embedding.cohort import embed
from gradepanel_training.embedding.summary import Miss, Summary

__all__ = ["Miss", "Summary", "embed"]
