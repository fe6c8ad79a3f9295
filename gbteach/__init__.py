"""Checking, grading, marking, exams and students' copies, for any course made of notebooks.

It knows nothing of a course's subject. The command line hands it the course: see `course.py`.
"""
