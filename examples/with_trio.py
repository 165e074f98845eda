"""Exports three letters side by side, and prints the board's news of them."""

import trio

from tympan.board.client import AsyncClient, JobChanged, Markdown

NAMES = ["Ada", "Bob", "Cy"]


async def write_letter(client: AsyncClient, name: str) -> None:
    export = await client.export(Markdown(f"# Dear {name}"), wait=60)
    await trio.Path(f"{name}.pdf").write_bytes(export.pdf)


async def main() -> None:
    async with AsyncClient() as client, client.board() as board, trio.open_nursery() as nursery:
        for name in NAMES:
            nursery.start_soon(write_letter, client, name)
        ended = 0
        async for event in board:
            if isinstance(event, JobChanged):
                print(event.job.id, event.job.state)
                ended += event.job.ended_at is not None
                if ended == len(NAMES):
                    break


trio.run(main)
