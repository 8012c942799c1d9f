"""What `import foldwise` offers."""
