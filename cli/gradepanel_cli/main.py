"""The entry point: the table of commands, and the one place where a user's mistake becomes a message."""

import sys

import typer

from gradepanel_cli.commands.calibrate import calibrate
from gradepanel_cli.commands.demo import demo
from gradepanel_cli.commands.embed import embed
from gradepanel_cli.commands.finetune import finetune
from gradepanel_cli.commands.grade import grade
from gradepanel_cli.commands.keys import keys
from gradepanel_cli.commands.raters import raters
from gradepanel_cli.commands.serve import serve
from gradepanel_cli.commands.simulate import simulate
from gradepanel_cli.commands.train import train
from gradepanel_cli.commands.worker import worker

app = typer.Typer(
    help="What a whole panel of pathologists would say about a slide, and which slides need people.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(demo)
app.command()(simulate)
app.command()(raters)
app.command()(embed)
app.command()(finetune)
app.command()(train)
app.command()(calibrate)
app.command()(grade)
app.command()(serve)
app.command()(worker)
app.add_typer(keys, name="keys")


def main() -> None:
    try:
        app()
    except Exception as error:
        # Imported only now, so that `--help` does not load the library.
        from gradepanel.errors import GradepanelError

        if not isinstance(error, GradepanelError | OSError):
            raise
        sys.exit(f"Error: {error}")
