"""The lesson that J opens: why the method is as it is, shown on small models apart from the drive."""
