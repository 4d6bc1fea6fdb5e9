"""The annotator, its processors, its taggers and their weights."""
