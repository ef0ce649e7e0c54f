"""Is every value, key and reference valid?"""
