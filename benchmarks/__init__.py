"""s2s and its peers, measured side by side: `python -m benchmarks`."""
