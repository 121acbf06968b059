"""The record as proof: its seals, its verification, and evidence packs."""
