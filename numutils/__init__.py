"""Mechanisms for a book on how language models handle numbers."""
