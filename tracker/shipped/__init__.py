"""The hooks that come with the product. Every module here is loaded, as a plug-in would be."""
