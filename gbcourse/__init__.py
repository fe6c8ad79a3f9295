"""A course on gradient boosting."""
