"""Charts as plain Vega-Lite, which spares a report the import of Altair.

The user's values go into fields with fixed names, never into a field's name or an expression.
No chart relies on colour alone.
"""
