"""Mechanisms for a book on how language models handle numbers."""

import warnings

# In a notebook, libraries that import tqdm.auto ask for ipywidgets, which we avoid on purpose.
warnings.filterwarnings("ignore", message="IProgress not found")
