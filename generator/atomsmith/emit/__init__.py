"""The last stage: prints a spec and its plan, and writes the files.

cpp_text, cpp_tables, cpp_ladders, own_code    what the templates of headers print
markdown, doc_tables    what the templates of docs print
render, kit, single_header    the files in memory
output    the files on disk
"""
