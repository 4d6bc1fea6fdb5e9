"""Tokens for machine translation: `dastur export --format factored`, and `dastur detokenize`."""
