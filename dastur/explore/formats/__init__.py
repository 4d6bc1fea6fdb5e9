"""The formats of `dastur export`, apart from CoNLL-U. Each turns a batch of rows into text."""
