"""What the instructor wrote: topics, their settings, lessons and catalogues."""
