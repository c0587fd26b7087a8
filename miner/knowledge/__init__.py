"""What is known of a wiki, whether it comes as a dump or through its API."""
