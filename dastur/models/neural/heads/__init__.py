"""Blocks that turn vectors into labels, one for each task."""
