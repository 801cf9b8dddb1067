"""For administrators: alert channels and the heartbeat."""

from typing import Annotated

from fastapi import Form, Response

from monitor.alerts import channels
from monitor.alerts.delivery import try_channel
from monitor.errors import SeepageError
from monitor.progress import Progress
from monitor.store.tables.alerts import AlertTopic
from monitor.web.context import Context, PageContext, require_admin, signed_in_router
from monitor.web.forms import Flag, Id, Text
from monitor.web.jobs import RedirectResult
from monitor.web.responses import Notice

router = signed_in_router("/alerts", require_admin)

Topics = Annotated[list[AlertTopic], Form(default_factory=list)]


@router.get("")
def alerts(ctx: Context) -> Response:
    return ctx.render("settings/alerts.html", channels=channels.list_channels(ctx.store))


@router.post("")
def add_channel(
    ctx: Context,
    topics: Topics,
    url: Text = "",
    name: Text = "",
    details: Flag = False,
    restricted: Flag = False,
) -> Response:
    user_id = ctx.account.id if restricted else None  # never another's, whose profiles this user may not see
    return _test(ctx, channels.add_channel(ctx.store, url, name, topics=topics, details=details, user_id=user_id))


@router.post("/webhook")
def add_webhook(
    ctx: Context, topics: Topics, url: Text = "", name: Text = "", details: Flag = False, restricted: Flag = False
) -> Response:
    user_id = ctx.account.id if restricted else None
    channel_id, secret = channels.add_webhook(ctx.store, url, name, topics=topics, details=details, user_id=user_id)
    notice = Notice(
        "Give the receiver this signing secret, and then press Test. It will not be shown again.", secret=secret
    )
    return ctx.done(notice, "/alerts", detail=channels.get_channel(ctx.store, channel_id).summary)


@router.post("/heartbeat")
def add_heartbeat(ctx: Context, url: Text = "") -> Response:
    return _test(ctx, channels.add_heartbeat(ctx.store, url))


@router.get("/{channel_id}")
def edit_channel(ctx: Context, channel_id: Id) -> Response:
    channel = channels.get_channel(ctx.store, channel_id)
    return ctx.render("settings/channel.html", channel=channel, url_digest=channels.url_digest(ctx.store, channel_id))


@router.post("/{channel_id}")
def change_channel(
    ctx: Context,
    channel_id: Id,
    topics: Topics,
    url: Text = "",
    name: Text = "",
    details: Flag = False,
    restricted: Flag = False,
) -> Response:
    new_url = url.strip() or None
    was = channels.get_channel(ctx.store, channel_id)
    user_id = (was.user_id or ctx.account.id) if restricted else None
    if user_id not in (None, ctx.account.id) and (new_url or details > was.details or {*topics} - {*was.topics}):
        raise SeepageError(
            f"This channel hears of the restricted profiles of {was.user}, so only they can send it elsewhere or tell "
            "it more. Ask them, or untick those profiles."
        )
    channels.change_channel(
        ctx.store, channel_id, url=new_url, name=name, topics=topics, details=details, user_id=user_id
    )
    if new_url:
        return _test(ctx, channel_id)
    return ctx.done("The channel is saved.", "/alerts", detail=channels.get_channel(ctx.store, channel_id).summary)


@router.post("/{channel_id}/test")
def test_channel(ctx: Context, channel_id: Id) -> Response:
    return _test(ctx, channel_id, saved=False)


@router.post("/{channel_id}/remove")
def remove_channel(ctx: Context, channel_id: Id) -> Response:
    channel = channels.get_channel(ctx.store, channel_id)
    channels.remove_channel(ctx.store, channel_id)
    return ctx.done(f"“{channel.name}” is removed.", detail=channel.summary)


def _test(ctx: PageContext, channel_id: int, *, saved: bool = True) -> Response:
    def work(progress: Progress) -> RedirectResult:
        progress("Sending a test message", 0, None)
        if failure := try_channel(ctx.store, channel_id):
            opening = "The channel is saved, but its test failed." if saved else "The test failed."
            return RedirectResult(Notice(f"{opening} {failure}", "bad"), "/alerts")
        return RedirectResult(Notice("The test message was delivered."), "/alerts")

    summary = channels.get_channel(ctx.store, channel_id).summary
    return ctx.run_job("Testing the channel", work, limited=not saved, detail=summary)
