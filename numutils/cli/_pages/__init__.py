"""The generated parts of the book's pages, as Sphinx directives and hooks."""
