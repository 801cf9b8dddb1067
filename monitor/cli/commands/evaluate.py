"""`seepage evaluate`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from monitor.cli.common import AsJson
from monitor.cli.output import finish, note, print_json, print_table, progress_bar, say

if TYPE_CHECKING:
    from monitor.analysis.evaluation import EvaluationResult


def evaluate(
    folder: Annotated[Path, typer.Argument(help="Holds confidential/, pages/, truth.csv and perhaps public/.")],
    roc: Annotated[Path | None, typer.Option(metavar="FILE", help="Where to draw. [default: FOLDER/roc.svg]")] = None,
    as_json: AsJson = False,
) -> None:
    """Measure every detector on pages that you labelled, and draw their ROC curves."""
    from monitor.analysis import evaluation
    from monitor.models import loading
    from monitor.output.formatting import render
    from monitor.settings import load_settings

    settings = load_settings()
    for text in loading.model_notes(settings):
        note(text)
    with progress_bar() as progress:
        result = evaluation.evaluate(folder, loading.load_models(settings), progress)
    for path, reason in result.unreadable:
        note(f"Could not read {path}: {reason}")
    print_json(asdict(result)) if as_json else _show(result)
    drawing = roc or folder / "roc.svg"
    drawing.write_text(render("roc.svg", settings.timezone, curves=result.curves), encoding="utf-8")
    note(f"The ROC curves are in {drawing}.")
    finish(found=False, partial=bool(result.unreadable))


def _show(result: "EvaluationResult") -> None:
    print_table(
        ["Kind", "Pages", "Copied or reworded", "Suspected"],
        [(each.kind, each.pages, f"{each.alarms:.1%}", f"{each.suspected:.1%}") for each in result.outcomes],
    )
    say()
    print_table(
        ["Detector", "AUC", "Found at 1% false alarms", "Abstained"],
        [(each.detector, f"{each.auc:.3f}", f"{each.found:.1%}", f"{each.abstained:.0%}") for each in result.curves],
    )
    if result.curves and len(kinds := result.curves[0].auc_by_kind) > 1:
        say()
        print_table(
            ["AUC by kind", *(each.detector for each in result.curves)],
            [(kind, *(f"{each.auc_by_kind[kind]:.3f}" for each in result.curves)) for kind in kinds],
        )
