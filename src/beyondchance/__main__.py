"""Run the command as `python -m beyondchance`."""

from beyondchance.cli import main

if __name__ == "__main__":
    main()
