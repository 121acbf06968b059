"""The pages. Like REST's views, they only translate."""
