from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("extracts", "0003_no_truncation"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="extractrequest",
            index=models.Index(fields=["cut_off"], name="extract_requests_by_date"),
        ),
        migrations.AddIndex(
            model_name="extractrequest",
            index=models.Index(condition=models.Q(("status", "Failed")), fields=["id"], name="extract_requests_failed"),
        ),
    ]
