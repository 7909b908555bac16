"""The report's sections. Each analysis has a module here of the same name, which is its `Presentation`."""
