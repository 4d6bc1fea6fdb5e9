"""What is read off a dependency tree."""
