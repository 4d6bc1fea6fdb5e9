"""From raw text to sentences and words, with exact offsets."""
