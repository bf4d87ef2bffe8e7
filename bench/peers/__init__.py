"""One scripted request of 8 model calls, through Agency and through other frameworks."""
