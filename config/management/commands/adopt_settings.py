from typing import Any

from django.core.management import BaseCommand

from config import agreement


class Command(BaseCommand):
    help = "Make this machine's secret key and S3_URL the ones that every process on the database must have."

    def handle(self, *args: Any, **options: Any) -> None:
        agreement.adopt(agreement.KEY, agreement.FILES)
        self.stdout.write("Every process now needs this secret key, and this place for files.")
