from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def install_pgmq(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """PGMQ's script needs no extension, but fails where PGMQ is already there."""
    from pgmq import get_embedded_install_sql

    with schema_editor.connection.cursor() as cursor:
        cursor.execute("SELECT to_regclass('pgmq.meta')")
        if cursor.fetchone() == (None,):
            cursor.execute(get_embedded_install_sql())


class Migration(migrations.Migration):
    operations = [migrations.RunPython(install_pgmq, migrations.RunPython.noop)]
