"""Views of a minimum that is a formula, and of each kind of proof that it may have."""
