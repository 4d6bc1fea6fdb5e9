"""The job that annotates raw text into a dataset."""
