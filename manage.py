#!/usr/bin/env python3
from agency.cli import main

if __name__ == "__main__":
    main()
