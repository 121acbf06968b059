"""Signs of life, by which any web process can report on all the others."""

from django.db import models

EVERY_SECONDS = 5


class Pulse(models.Model):
    class Role(models.TextChoices):
        WEB = "web"
        WORKER = "worker"
        BEAT = "beat"

    process = models.TextField(primary_key=True, help_text="Its machine and process id.")
    role = models.TextField(choices=Role)
    at = models.DateTimeField()
    sockets = models.IntegerField(default=0)
    lag = models.FloatField(default=0, help_text="How many seconds its live views have lately been behind, at worst.")

    def __str__(self) -> str:
        return self.process


class Sweep(models.Model):
    name = models.TextField(primary_key=True)
    every = models.IntegerField(help_text="In seconds.")
    expected_from = models.DateTimeField()
    ran_at = models.DateTimeField(null=True, help_text="When it last ran to its end.")
    failed_at = models.DateTimeField(null=True)
    error = models.TextField(blank=True, help_text="The kind of exception that it last failed with.")

    def __str__(self) -> str:
        return self.name
