"""Turn lines of tokens back into written Persian, from standard input to standard output.

The tokens are those of `dastur export --format factored`, or a system's output in them.

examples:
  dastur detokenize < translated.tok > translated.txt
"""

import sys
from argparse import ArgumentParser, Namespace

from dastur.errors import DasturError


def add_arguments(parser: ArgumentParser) -> None:
    """It has none."""


def run(options: Namespace) -> None:
    from dastur.explore.translation.tokens import detokenize

    for number, line in enumerate(sys.stdin.buffer, 1):
        try:
            print(detokenize(line.decode("utf-8-sig")), flush=True)
        except UnicodeDecodeError:
            raise DasturError(f"Line {number} of standard input is not UTF-8.") from None
