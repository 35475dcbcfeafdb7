"""What every folder needs: errors, the version, text, files and a user's own code."""
