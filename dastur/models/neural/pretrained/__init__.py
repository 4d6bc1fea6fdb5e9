"""Blocks that hold a Hugging Face encoder."""
