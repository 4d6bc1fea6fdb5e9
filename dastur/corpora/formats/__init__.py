"""The files that labelled text and word lists come in."""
