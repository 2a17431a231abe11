"""From a caller's table to the even grid that a model sees, and back to the caller's rows.

`frames` makes any library's table a DataFrame, `timeline` finds each row's step, `layout` holds
both tables, and `new_rows` lays other rows out for a model that is already fitted.
"""
