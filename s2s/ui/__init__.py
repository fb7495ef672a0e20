"""The page. Python computes the responses, and the modules in static/ render them."""
