"""Uploads to the Hugging Face Hub: a model to a repository, and the app to a Space."""
