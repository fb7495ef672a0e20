"""Translation quality (BLEU, chrF) and alignment error."""
