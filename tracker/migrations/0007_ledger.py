from django.db import migrations

from tracker.common.triggers import on_record

# An empty intake has its span counted.
_EARLIER_ALERTS = """
    INSERT INTO tracker_intake (at, tracker_id, audience_id, alerts)
    SELECT DISTINCT date_bin('5 minutes', received_at, 'epoch'), 0, 0, 0
    FROM (SELECT received_at FROM tracker_alert UNION ALL SELECT received_at FROM tracker_rejectedalert) earlier;
    INSERT INTO tracker_uncounted (until)
    SELECT now() WHERE EXISTS (SELECT FROM tracker_intake) OR EXISTS (SELECT FROM tracker_episode);
"""


class Migration(migrations.Migration):
    dependencies = [("tracker", "0006_reports")]

    operations = [on_record("tracker_trace"), migrations.RunSQL(_EARLIER_ALERTS, migrations.RunSQL.noop)]
