"""Draws candidates for labellers, collects their answers, and measures a list against them."""
