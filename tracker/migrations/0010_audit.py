from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("tracker", "0009_accounts")]

    operations = []
