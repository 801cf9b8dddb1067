"""Every command, in the order that `seepage --help` lists them."""

from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from monitor.cli.commands import (
    alerts,
    check,
    compare,
    drill,
    evaluate,
    findings,
    maintenance,
    model,
    profile,
    queries,
    ranking,
    records,
    report,
    review,
    scan,
    seal,
    serve,
    sources,
    tune,
    user,
)

SECTIONS: dict[str, dict[str, typer.Typer | Callable[..., None]]] = {
    "Start": {"demo": serve.demo, "serve": serve.serve},
    "Choose what to watch, and where": {
        "profile": profile.app,
        "seal": seal.seal,
        "queries": queries.app,
        "sources": sources.sources,
        "watch": sources.watch,
    },
    "Scan and review": {
        "scan": scan.scan,
        "scans": scan.scans,
        "ledger": scan.ledger,
        "findings": findings.findings,
        "ranking": ranking.ranking,
        "review": review.app,
        "records": records.records,
        "screenshot": findings.screenshot,
        "bundle": report.bundle,
        "takedown": report.takedown,
        "report": report.report,
        "reports": report.reports,
        "alerts": alerts.app,
    },
    "Try and tune": {
        "check": check.check,
        "compare": compare.compare,
        "drill": drill.drill,
        "tune": tune.tune,
        "evaluate": evaluate.evaluate,
    },
    "Look after the service": {
        "doctor": maintenance.doctor,
        "user": user.app,
        "model": model.app,
        "worker": scan.worker,
        "backup": maintenance.backup,
        "restore": maintenance.restore,
        "key": maintenance.key,
    },
}


class _SectionedHelpGroup(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return [name for commands in SECTIONS.values() for name in commands]

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for title, names in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), self.commands[name].get_short_help_str(200)) for name in names])


# Rich's help takes longer to import than all the rest, and its tracebacks would show confidential text.
app = typer.Typer(
    cls=_SectionedHelpGroup,
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"seepage {version('seepage')}")
        raise typer.Exit


@app.callback()
def seepage(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Tells you when your confidential documents appear on the web, whole, in part or reworded.

    Exit status: 0 nothing found, 1 a finding, 2 an error, 3 nothing found but the work was partial.
    """


for commands in SECTIONS.values():
    for name, command in commands.items():
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
