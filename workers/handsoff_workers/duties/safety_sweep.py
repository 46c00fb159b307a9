"""Once a minute, revives the duties of any workspace whose call for a worker was missed."""

from handsoff_workers.registry import scheduled
from handsoff_workers.server import JobContext


@scheduled(second=0)
async def safety_sweep(ctx: JobContext) -> None:
    await ctx["workspaces"].serve_listed()
