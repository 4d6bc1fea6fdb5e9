"""Blocks that give a vector for each distinct word."""
