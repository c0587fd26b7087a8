"""What browsing shows beyond missing links."""
