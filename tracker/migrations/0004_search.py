from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("tracker", "0003_desk_and_evidence")]

    operations = []
