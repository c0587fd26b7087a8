"""`desirelines doctor`: tries what a run needs, without changing anything."""
