"""`python -m bot` is the command in a checkout that is not installed, as in a Toolforge image."""

from bot.cli.main import main

if __name__ == "__main__":
    main()
