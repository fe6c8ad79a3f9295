"""What runs in a submission's own process. It holds no answer, and the grader believes none of it.

The grader sends pickled (kind, content, ...) tuples. Each line sent back is JSON, never a pickle.
"""
