"""Running code that users wrote: loading it, watching it, and saying where it failed."""
