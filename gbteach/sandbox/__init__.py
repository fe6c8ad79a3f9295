"""What runs in a submission's process. It holds no answers, and the grader does not trust it.

The grader sends pickled (kind, content, ...) tuples. Each line sent back is JSON, never a pickle.
"""
