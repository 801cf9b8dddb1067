"""`seepage model`."""

import typer

from monitor.cli.output import note, say

app = typer.Typer(no_args_is_help=True, help="The embedding models, which find translations and more rewordings.")


@app.command()
def fetch() -> None:
    """Download the models into your cache, unless they are there and intact. No text of yours is sent."""
    from monitor.models.fetching import fetch_models
    from monitor.models.loading import model_folder, model_notes
    from monitor.settings import load_settings

    fetch_models(settings := load_settings(), note)
    say(f"The {'models are' if settings.translations else 'model is'} in {model_folder(settings)}.")
    for text in model_notes(settings):
        note(text)
