"""Minima with their constants: in closed form where the derivative can be solved, and otherwise
as an expansion to the term after the leading one. Nothing here is trusted until it is checked.
"""
