"""What the bot has proposed, and what became of it."""
