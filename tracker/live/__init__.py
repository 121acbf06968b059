"""Live views. Each web process follows the feed once, and tells each of its sockets what that means for it.

    consumers ─ a socket    hub ─ the process's loop    viewer ─ one socket's state    round ─ one turn's reads

A viewer shows either a `subscription`, which is the public protocol, or a `window`, which is the desk's list.
"""
