"""A reader's place among a model's raters."""
