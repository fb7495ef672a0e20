"""Conversions from checkpoint format 1 to the current format. No other module knows old names."""
