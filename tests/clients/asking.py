"""Asking a served folder."""

from typing import Any

from mcp import Client


async def when_sealed(client: Client, tool: str, **arguments: object) -> dict[str, Any]:
    """Asks again for as long as the answer says that a sealing is under way."""
    while True:
        result = await client.call_tool(tool, arguments)
        if not any(words in str(result.content) for words in ("being sealed now", "once it is closed")):
            assert not result.is_error, result.content
            return dict(result.structured_content)
