"""Saying why an answer is wrong, when it is none of the exercise's listed mistakes."""
