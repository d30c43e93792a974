"""Views of `check`: a claim, a draft, or a stored result."""
