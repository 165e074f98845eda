"""What every route that starts a job does, whatever the job's kind."""

from quart import Response

from ..failure_points import reach
from ..jobs.run import Submission
from ..jobs.service import Submitted
from .requests import idempotency_key, prefers_async, services
from .responses import accepted, of_output


async def submit_and_reply(submission: Submission) -> Response:
    jobs, key = services().jobs, idempotency_key()
    return await reply_to(await jobs.submit(submission, key, outlives_caller=prefers_async()))


async def reply_to(submitted: Submitted) -> Response:
    """The job's main output once it has succeeded, or the job itself if the caller prefers that."""
    if prefers_async():
        return accepted(submitted.job)
    board = services()
    job, output = await board.jobs.wait(submitted)
    details = board.records.details(job)
    response = of_output(job, board.kinds[job.kind].outputs[0], output, details.get("filename"))
    if "warnings" in details:
        response.headers["Tympan-Warnings"] = str(len(details["warnings"]))
    await reach("replying")
    return response
