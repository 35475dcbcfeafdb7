"""All that decides whether something may move: guards, commands in flight, and the pilot."""
