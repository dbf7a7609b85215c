"""The layers and functions that edits put into a network.

`save` copies the ones in use into the source, so each needs only its framework and the others in
its file. Pickles name them, so they keep their names.
"""
