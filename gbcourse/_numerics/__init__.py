"""Tolerances, safeguards, searches, checks and compiling. No lesson needs you to read these."""
