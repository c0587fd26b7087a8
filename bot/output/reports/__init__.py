"""What reports share: tables for the terminal and the browser, plots, and one self-contained page."""
