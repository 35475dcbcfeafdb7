"""`campaign`: many missions, and their figures."""
