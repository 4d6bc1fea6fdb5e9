"""Training the text layer: its lexicon and its splitter."""
