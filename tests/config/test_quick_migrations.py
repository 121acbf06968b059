from django.db import connection, migrations, models
from django.db.migrations.state import ProjectState

from config import quick_migrations


def statements(shortened):
    migration = migrations.Migration("0001_trial", "limits")
    key = ("id", models.AutoField(primary_key=True))
    migration.operations = [
        migrations.CreateModel("Shelf", [key]),
        migrations.CreateModel("Box", [key, ("shelf", models.ForeignKey("limits.Shelf", models.CASCADE))]),
        migrations.AddField("shelf", "name", models.TextField(default="")),
        migrations.AddField("box", "near", models.ManyToManyField("limits.Shelf", related_name="+")),
        migrations.AddIndex("shelf", models.Index(fields=["name"], name="by_name")),
        migrations.AddConstraint("shelf", models.UniqueConstraint(fields=["name"], name="one_name")),
        # This must reach the columns that point at the key.
        migrations.AlterField("shelf", "id", models.BigAutoField(primary_key=True)),
    ]
    if shortened:
        quick_migrations.shorten([(migration, False)])
    with connection.schema_editor(collect_sql=True) as editor:
        migration.apply(ProjectState(), editor)
    return sorted(editor.collected_sql)


def test_a_shortened_migration_runs_the_same_statements(db):
    found = statements(shortened=True)
    assert found == statements(shortened=False)
    assert any('"limits_box" ALTER COLUMN "shelf_id" TYPE bigint' in each for each in found)
