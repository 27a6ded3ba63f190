"""`gradepanel demo`"""

from typing import Annotated

import typer


def demo(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    exit_after: Annotated[bool, typer.Option("--exit", help="Stop after the verdicts.")] = False,
) -> None:
    """Train three models on simulated slides, grade fresh slides over HTTP, and serve the review desk."""
    from gradepanel_cli.demo.run import run_demo

    run_demo(port, keep_serving=not exit_after)
