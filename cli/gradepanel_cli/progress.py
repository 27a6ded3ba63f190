"""Progress on stderr, so that stdout holds results alone."""

from rich.console import Console

stderr = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
