"""One program for each system under test. It reads a JSON job and writes a JSON result."""
