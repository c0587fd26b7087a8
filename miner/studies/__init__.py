"""What is worked out beside the list: navigability, patterns, training and evaluation."""
