"""What every Python runs first when it is started in a scratch folder.

This folder is put on its PYTHONPATH. That may be any Python from 3.9 on, so only the standard library is imported.
"""
