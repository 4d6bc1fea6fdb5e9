"""Parsers for the values of options, and the wording of a count."""

import math
import re
from argparse import ArgumentTypeError


def count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def size(text: str) -> int:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([KMG]?)(?:I?B)?", text.upper())
    if not match or not 1 <= (value := float(match[1]) * 1024 ** " KMG".find(match[2])) <= 1 << 30:
        raise ArgumentTypeError(f"{text!r} is not a size up to 1G, such as 500K or 64M")
    return int(value)


def share(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise ArgumentTypeError(f"{text!r} is not a share from 0 to 1")
    return float(text)


def seconds(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ArgumentTypeError(f"{text!r} is not a time above 0")
    return float(text)


def many(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
