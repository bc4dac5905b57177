"""Checking lecture notes: files in, a verdict for each link of each formula out."""
