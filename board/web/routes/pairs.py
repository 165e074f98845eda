"""Pairs and goals."""

from quart import Blueprint, Response

from ...basics import MIB
from ...comparisons.goals import GoalChange, NewGoal
from ...comparisons.pairs import NewPair, Side
from ...comparisons.quotas import PAIR_MB
from ..requests import body, json_body, services, signed_in
from ..responses import as_json, no_content

routes = Blueprint("pairs", __name__, url_prefix="/api")


@routes.post("/pairs")
async def reserve_pair() -> Response:
    pair = await services().comparisons.pairs.reserve(await signed_in(), await json_body(NewPair))
    return as_json(pair.public(), 201)


@routes.get("/pairs")
async def list_pairs() -> Response:
    found = await services().comparisons.pairs.unbound(await signed_in())
    return as_json({"pairs": [pair.public() for pair in found]})


@routes.get("/pairs/<pair_id>")
async def get_pair(pair_id: str) -> Response:
    return as_json((await services().comparisons.pairs.get(await signed_in(), pair_id)).public())


@routes.delete("/pairs/<pair_id>")
async def delete_pair(pair_id: str) -> Response:
    await services().comparisons.pairs.delete(await signed_in(), pair_id)
    return no_content()


@routes.put("/pairs/<pair_id>/<any(invoice, order):side>")
async def upload_source(pair_id: str, side: Side) -> Response:
    caller, source = await signed_in(), body(PAIR_MB * MIB).read_some
    return as_json(
        (await services().comparisons.uploads.upload(caller, pair_id, side, source)).public()
    )


@routes.post("/goals")
async def create_goal() -> Response:
    return as_json(
        await services().comparisons.goals.create(await signed_in(), await json_body(NewGoal)), 201
    )


@routes.get("/goals")
async def list_goals() -> Response:
    return as_json({"goals": await services().comparisons.goals.owned(await signed_in())})


@routes.get("/goals/<goal_id>")
async def get_goal(goal_id: str) -> Response:
    return as_json(await services().comparisons.goals.get(await signed_in(), goal_id))


@routes.patch("/goals/<goal_id>")
async def change_goal(goal_id: str) -> Response:
    caller, goals = await signed_in(), services().comparisons.goals
    await goals.get(caller, goal_id)
    return as_json(await goals.change(caller, goal_id, await json_body(GoalChange)))


@routes.delete("/goals/<goal_id>")
async def delete_goal(goal_id: str) -> Response:
    await services().comparisons.goals.delete(await signed_in(), goal_id)
    return no_content()
