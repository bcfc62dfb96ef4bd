"""What a run needs, what this machine has, and fetching the difference ahead of time.

Every run passes through here first, so nothing imports torch or pandas until it has to.
"""
