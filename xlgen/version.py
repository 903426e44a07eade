"""The version of xlgen, and of what users store with it."""

__version__ = "0.3.3"

# Raise one only together with a migration and a fixture in tests/released/.
RECIPE_FORMAT = 1
WORKBOOK_FORMAT = 3
