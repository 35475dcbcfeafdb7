"""`python -m curiosity_bt.cli`."""

from curiosity_bt.cli.main import main

if __name__ == "__main__":
    main()
