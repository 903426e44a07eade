"""What several sheets share: the book under construction, pieces of formulas, and panels."""
