"""Do two columns go together as they do in the real data?"""
