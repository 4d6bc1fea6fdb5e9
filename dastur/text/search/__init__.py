"""Turning text into the terms of a search index."""
