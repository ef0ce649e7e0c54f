"""Summaries of rows that follow one another, such as the visits of each patient."""
