"""Fast paths. Each is swapped in from outside, and a test compares it with the plain definition."""
