from django.apps import AppConfig


class DcrConfig(AppConfig):
    name = "dcr"
    verbose_name = "Data changes"
