"""The inflection of Persian words."""
