"""SQL databases as tables: files, URLs and the user's own connections.

`addresses` recognises one, `connecting` gives its `Reader` inside one transaction, and `copying`
streams each table once into a private file, which the engine then reads like any other.
"""
