"""The checkpoint format and its migrations, model lookup and loading, and the model card."""
