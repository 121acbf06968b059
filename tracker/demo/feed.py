"""The demo's feed. Its row in Celery beat's schedule is also what marks a database as the demo's."""

from random import Random

from django.contrib.auth.models import User
from django_celery_beat.models import IntervalSchedule, PeriodicTask

from tracker.actions.ingest import Result, ingest
from tracker.common import exactjson
from tracker.common.actor import Actor
from tracker.demo.alerts import Alert, any_alert

TASK = "tracker.tasks.feed_demo"
EVERY_SECONDS = 30


def send(actor: Actor, alert: Alert) -> Result:
    return send_all(actor, [alert])[0]


def send_all(actor: Actor, alerts: list[Alert]) -> list[Result]:
    return ingest(actor, [exactjson.encode(alert) for alert in alerts])


def send_one() -> None:
    if user := User.objects.filter(username="feed", is_active=True).first():
        send(Actor.of(user), any_alert(Random()))


def schedule() -> PeriodicTask | None:
    return PeriodicTask.objects.filter(task=TASK).first()


def is_running() -> bool:
    return bool((task := schedule()) and task.enabled)


def switch(*, on: bool) -> None:
    if on == is_running():
        return
    every, _ = IntervalSchedule.objects.get_or_create(every=EVERY_SECONDS, period=IntervalSchedule.SECONDS)
    task = schedule() or PeriodicTask(name="feed_demo", task=TASK, interval=every, expire_seconds=EVERY_SECONDS)
    task.enabled = on
    task.save()
