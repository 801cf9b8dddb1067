"""A background job's progress, and then its result."""

from fastapi import Response

from monitor.web.context import Context, signed_in_router
from monitor.web.jobs import PageResult, RedirectResult

router = signed_in_router("/jobs")


@router.get("/{job_id}")
def job(ctx: Context, job_id: str) -> Response:
    job = ctx.jobs.get(job_id, ctx.account.id)
    if job.profile_id:
        ctx.require_visible(job.profile_id)
    match job.outcome:
        case RedirectResult(notice, to):
            return ctx.redirect_with(notice, to)
        case PageResult(template, context):
            return ctx.render(template, **context)
    return ctx.render("job.html", job=job)
