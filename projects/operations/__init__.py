"""Each change to a project, as one function that pages, the API and the terminal all call.

An operation checks permission, writes, and records its event in one transaction. A function
whose first argument is a project, not an actor, is a step for a caller that holds the lock.
"""
