"""The lesson that X shows and J steps through: the contact method, drawn with its own numbers."""
