"""The routes of goals, which give comparisons a due date and a budget."""

from functools import partial
from typing import Annotated

from ...accounts.credentials import Caller
from ...comparisons.goals import GoalChange, NewGoal, PublicGoal
from ...problems import Conflict
from ...shapes import Shape
from ..requests import services
from ..routing import InPath, JsonBody, Route

route = partial(Route, "goals")


async def _find(caller: Caller, goal_id: str) -> PublicGoal:
    return await services().comparisons.goals.get(caller, goal_id)


OwnGoal = Annotated[PublicGoal, InPath("goal_id", "The goal's id, or `default`", find=_find)]


class GoalList(Shape):
    goals: list[PublicGoal]


@route("POST /api/goals", status=201, problems=[Conflict])
async def create_goal(caller: Caller, new: JsonBody[NewGoal]) -> PublicGoal:
    """Name a piece of work, with a due date and a budget."""
    return await services().comparisons.goals.create(caller, new)


@route("GET /api/goals")
async def list_goals(caller: Caller) -> GoalList:
    """List your goals."""
    return {"goals": await services().comparisons.goals.owned(caller)}


@route("GET /api/goals/<goal_id>")
async def get_goal(_: Caller, goal: OwnGoal) -> PublicGoal:
    """Get a goal."""
    return goal


@route("PATCH /api/goals/<goal_id>", problems=[Conflict], needs_body=False)
async def change_goal(caller: Caller, goal: OwnGoal, change: JsonBody[GoalChange]) -> PublicGoal:
    """Change a goal."""
    return await services().comparisons.goals.change(caller, goal["id"], change)


@route("DELETE /api/goals/<goal_id>", problems=[Conflict])
async def delete_goal(caller: Caller, goal: OwnGoal) -> None:
    """Delete a goal."""
    await services().comparisons.goals.delete(caller, goal["id"])
