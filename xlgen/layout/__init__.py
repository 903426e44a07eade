"""Pages, tables, panels and their theme. Knows nothing of regression."""
