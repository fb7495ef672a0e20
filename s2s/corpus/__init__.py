"""Sentence pairs: reading, downloading and splitting them."""
