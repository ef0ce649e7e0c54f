"""Are the columns, pairs and relationships like the real ones?"""
