"""Tokens for machine translation: `dastur export --format factored`, and `dastur detokenize`."""

# The default factors. Help texts import them, so nothing slow is imported here.
FOR_MOSES = ("norm", "lemma", "upos", "ezafe", "role")
FOR_MARIAN = ("norm", "upos", "ezafe")
