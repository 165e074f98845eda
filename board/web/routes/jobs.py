"""Jobs and their outputs."""

from quart import Blueprint, Response

from ...jobs.queries import JobFilter
from ...validation import validate
from ..requests import query, services, signed_in
from ..responses import as_json, no_content, of_output

routes = Blueprint("jobs", __name__, url_prefix="/api/jobs")


@routes.get("")
async def list_jobs() -> Response:
    return as_json(
        await services().jobs.queries.page(await signed_in(), validate(JobFilter, query()))
    )


@routes.get("/<job_id>")
async def get_job(job_id: str) -> Response:
    return as_json(await services().jobs.queries.describe(await signed_in(), job_id))


@routes.delete("/<job_id>")
async def delete_job(job_id: str) -> Response:
    await services().jobs.delete(await signed_in(), job_id)
    return no_content()


@routes.post("/<job_id>/cancel")
async def cancel_job(job_id: str) -> Response:
    return as_json((await services().jobs.cancel(await signed_in(), job_id)).public())


@routes.post("/<job_id>/retry")
async def retry_job(job_id: str) -> Response:
    return as_json((await services().jobs.retry(await signed_in(), job_id)).public())


@routes.get("/<job_id>/outputs/<name>")
async def get_output(job_id: str, name: str) -> Response:
    caller, board = await signed_in(), services()
    job = await board.jobs.queries.owned(caller, job_id)
    content = await board.jobs.queries.output(job, name)
    return of_output(job, name, content, board.records.details(job).get("filename"))
