"""Estimates tokens by character class (classes differ fourfold), since every model has its own tokenizer."""

import math
from bisect import bisect_right
from collections.abc import Mapping
from string import ascii_lowercase, ascii_uppercase, digits

BYTES_PER_TOKEN = 4
"""Typical of English prose. `tokens` and `high_token_estimate` never estimate fewer tokens than this gives."""
SAMPLES, SAMPLE_CHARACTERS = 64, 500
"""A longer text is estimated from evenly spaced samples."""

# Each byte of UTF-8 becomes its kind: a, A, 0, a space, `.` for the rest of ASCII, or `u`.
_ASCII_KINDS = (
    {" ": " "} | dict.fromkeys(ascii_lowercase, "a") | dict.fromkeys(ascii_uppercase, "A") | dict.fromkeys(digits, "0")
)
_KINDS = "".join(_ASCII_KINDS.get(chr(byte), "." if byte < 128 else "u") for byte in range(256)).encode()

# Tokens for each kind, and for each pair of kinds that starts a new token. Many tokenizers take digits one at a time.
_BREAKS = {b"0": 1, b" 0": 0.9, b"0a": 0.8, b"0A": 0.7, b"0.": 0.25, b"aA": 1.2, b"Aa": 0.3, b" ": 0.1}
TYPICAL_WEIGHTS = _BREAKS | {b"a": 0.22, b"A": 0.3, b".": 0.75, b"u": 0.3}
HIGH_WEIGHTS = _BREAKS | {b"a": 0.34, b"A": 0.5, b".": 1, b"u": 0.7}
LOW_WEIGHTS = {b" a": 0.9, b" A": 0.9, b".a": 0.4, b".A": 0.4, b"0": 0.3, b"u": 0.07}


def tokens(text: str) -> int:
    """The typical estimate, for budgets and for fitting a prompt."""
    return _estimate(text, TYPICAL_WEIGHTS, 1 / BYTES_PER_TOKEN)


def high_token_estimate(text: str) -> int:
    """A high estimate, for caps: the count of a tokenizer that suits the text badly."""
    return _estimate(text, HIGH_WEIGHTS, 1 / BYTES_PER_TOKEN)


def low_token_estimate(text: str) -> int:
    """A low estimate, about one token a word: the count of a tokenizer that suits the text well."""
    return _estimate(text, LOW_WEIGHTS, 0)


def characters_within(text: str, budget: int, from_end: bool = False) -> int:
    """The length of the longest start, or end, of the text that keeps to the budget."""
    lengths = range(1, min(len(text), budget * BYTES_PER_TOKEN) + 1)
    return bisect_right(lengths, budget, key=lambda length: tokens(text[-length:] if from_end else text[:length]))


def _estimate(text: str, weights: Mapping[bytes, float], min_per_byte: float) -> int:
    sample, stride = text, len(text) // SAMPLES
    if stride > SAMPLE_CHARACTERS:
        sample = "".join(text[start : start + SAMPLE_CHARACTERS] for start in range(0, stride * SAMPLES, stride))
    kinds = sample.encode(errors="replace").translate(_KINDS)
    weight = max(sum(each * kinds.count(kind) for kind, each in weights.items()), len(kinds) * min_per_byte)
    return math.ceil(weight * len(text) / len(sample)) if text else 0
