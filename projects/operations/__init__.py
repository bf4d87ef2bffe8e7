"""Each change that a person can make, as one function that every door calls.

An operation checks permission, writes, and records its event in one transaction. A function
whose first argument is a project, not an actor, is a step for a caller that holds the lock.
"""
