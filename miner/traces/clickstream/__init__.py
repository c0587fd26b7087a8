"""Demand from the monthly clickstream: how many readers went from each page to each other."""
