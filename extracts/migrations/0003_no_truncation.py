from django.db import migrations

from tracker.common.triggers import untruncatable


class Migration(migrations.Migration):
    dependencies = [("extracts", "0002_invariants")]

    operations = [
        untruncatable(f"extracts_{table}") for table in ("contract", "lot", "movement", "inventoryrow", "physicalrow")
    ]
