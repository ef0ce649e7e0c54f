"""From a score to what is wrong: whether it matters, and a sentence that is fit to share."""
