"""The book's figures.

`data` asks the solvers for numbers, `gallery` arranges them as a `plot.Plot`, and `svg` and `pdf`
draw any plot.
"""
