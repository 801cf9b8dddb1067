"""For administrators: alert channels and the heartbeat."""

from typing import Annotated

from fastapi import Form, Response

from monitor.alerts import channels
from monitor.alerts.delivery import try_channel
from monitor.progress import Progress
from monitor.store.tables.alerts import AlertTopic
from monitor.web.context import Context, PageContext, require_admin, signed_in_router
from monitor.web.forms import Flag, Id, Text
from monitor.web.jobs import RedirectResult
from monitor.web.responses import Notice

router = signed_in_router("/alerts", require_admin)


@router.get("")
def alerts(ctx: Context) -> Response:
    return ctx.render("settings/alerts.html", channels=channels.list_channels(ctx.store))


@router.post("")
def add_channel(
    ctx: Context,
    topics: Annotated[list[AlertTopic], Form(default_factory=list)],
    url: Text = "",
    name: Text = "",
    details: Flag = False,
    restricted: Flag = False,
) -> Response:
    user_id = ctx.account.id if restricted else None  # never another's, whose profiles this user may not see
    return _test(ctx, channels.add_channel(ctx.store, url, name, topics=topics, details=details, user_id=user_id))


@router.post("/heartbeat")
def add_heartbeat(ctx: Context, url: Text = "") -> Response:
    return _test(ctx, channels.add_heartbeat(ctx.store, url))


@router.post("/{channel_id}/test")
def test_channel(ctx: Context, channel_id: Id) -> Response:
    return _test(ctx, channel_id)


@router.post("/{channel_id}/remove")
def remove_channel(ctx: Context, channel_id: Id) -> Response:
    channels.remove_channel(ctx.store, channel_id)
    return ctx.done("The channel is removed.")


def _test(ctx: PageContext, channel_id: int) -> Response:
    def work(progress: Progress) -> RedirectResult:
        progress("Sending a test message", 0, None)
        if failure := try_channel(ctx.store, channel_id):
            return RedirectResult(Notice(f"The channel is saved, but its test failed. {failure}", "bad"), "/alerts")
        return RedirectResult(Notice("The test message was delivered."), "/alerts")

    return ctx.run_job("Testing the channel", work)
