"""The figures. Each function draws one from a table that the report also writes."""
