"""From text to translation: beam search, its constraints, and steering."""
