"""Trying a profile: on a pasted text or a URL, or in a drill."""

from functools import cache, partial

from fastapi import Response

from monitor.analysis.check import try_profile
from monitor.analysis.drill import run_drill
from monitor.findings.excerpts import excerpts_of
from monitor.profiles.stored_text import StoredText
from monitor.progress import Progress
from monitor.web.context import Context
from monitor.web.forms import Id, Text
from monitor.web.graph_layout import matched_graphs
from monitor.web.highlighting import highlight_passages
from monitor.web.jobs import PageResult
from monitor.web.profile_pages import profile_heading, profile_router
from scoring.drill.planted_leaks import DESCRIPTIONS

router = profile_router()


@router.post("/try")
def try_text(ctx: Context, profile_id: Id, text: Text = "") -> Response:
    def work(progress: Progress) -> PageResult:
        progress("Scoring it", 0, None)
        checked = try_profile(ctx.store, profile_id, text)
        scored, passages = checked.scored, []
        assessment = next(iter(scored.assessments), None)
        if assessment and scored.findings and scored.reading:
            with ctx.store.read() as session:
                excerpts = excerpts_of(assessment, scored.reading, cache(partial(StoredText, session)))
            passages = highlight_passages(excerpts, assessment)
        drawings = matched_graphs(assessment.detectors if assessment else {})
        shown = {"text": text, "checked": checked, "assessment": assessment, "drawings": drawings}
        return PageResult("profiles/tried.html", profile_heading(ctx, profile_id) | shown | {"passages": passages})

    return ctx.run_job("Trying the profile", work, profile_id)


@router.post("/drill")
def drill(ctx: Context, profile_id: Id) -> Response:
    def work(progress: Progress) -> PageResult:
        result = run_drill(ctx.store, profile_id, progress)
        shown = {"drill": result, "kinds": DESCRIPTIONS}
        return PageResult("profiles/drill.html", profile_heading(ctx, profile_id) | shown)

    return ctx.run_job("Running the drill", work, profile_id)
