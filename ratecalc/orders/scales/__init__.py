"""Rates beyond powers and logs, such as exp(-sqrt(n)) and n^(-log(2)/log(6)).

`roots` finds where two terms cross, `crossing` makes a proof of the minimum from that, and `answer`
words it as a case. `irrational` hands irrational exponents to the engine for orders.
"""
