"""A background task's progress, and then its result."""

from fastapi import Response

from monitor.web.jobs import Shown, Told
from monitor.web.visits import Visiting, pages

router = pages("/jobs")


@router.get("/{job_id}")
def job(visit: Visiting, job_id: str) -> Response:
    job = visit.jobs.get(job_id, visit.account.id)
    if job.profile_id:
        visit.require(job.profile_id)
    match job.outcome:
        case Told(notice, to):
            return visit.tell(notice, to)
        case Shown(template, context):
            return visit.page(template, **context)
    return visit.page("job.html", job=job)
