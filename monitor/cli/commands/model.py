"""`seepage model`."""

import typer

from monitor.cli.output import say

app = typer.Typer(no_args_is_help=True, help="The embedding model, which finds more rewordings.")


@app.command()
def fetch() -> None:
    """Download the model into your cache, unless it is there. No text of yours is sent."""
    from monitor.model import fetch_model
    from monitor.settings import load_settings

    say(f"The model is in {fetch_model(load_settings())}.")
