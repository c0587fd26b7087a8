"""The worklist: its text, how to read it, and how to keep it up to date on the wiki."""
