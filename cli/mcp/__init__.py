"""The MCP server, whose client is the planner."""
