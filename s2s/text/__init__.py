"""Tokenization: from input text to the ids that a network reads, and back."""
