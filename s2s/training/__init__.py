"""The training run. Serving imports nothing from here."""
