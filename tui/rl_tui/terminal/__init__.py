"""Getting frames onto real terminals. All use of Textual's private API is in this folder."""
