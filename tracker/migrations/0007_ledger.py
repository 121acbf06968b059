from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("tracker", "0006_reports")]

    operations = []
