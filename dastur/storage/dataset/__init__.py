"""The Parquet dataset: its parts, its manifest and its reader."""
