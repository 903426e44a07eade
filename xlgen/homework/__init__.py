"""Problems to work by hand, the rule that marks them, and the marks of a whole class."""
