"""Who did and saw what. Entries can't be erased, so they hold our own ids and never a patient's."""
