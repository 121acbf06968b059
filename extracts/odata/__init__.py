"""The snapshots as a read-only OData 4 service."""
