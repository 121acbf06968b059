from django.db import migrations

from tracker.common.triggers import in_catalog, permanent


class Migration(migrations.Migration):
    dependencies = [("extracts", "0001_initial"), ("tracker", "0002_invariants")]

    operations = [
        in_catalog("extracts_tradingentity"),
        in_catalog("extracts_entitygrant"),
        *(
            permanent(f"extracts_{table}", "UPDATE")
            for table in ("contract", "lot", "movement", "inventoryrow", "physicalrow")
        ),
    ]
