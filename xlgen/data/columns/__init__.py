"""From a table's columns to fields: their roles, numbers and levels."""
