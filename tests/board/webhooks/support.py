from tests.in_process import until


def hook(receiver, path="/hook"):
    return {"Tympan-Webhook": receiver.url + path}


async def calls_at(receiver, path="/hook", count=1):
    await until(lambda: len(receiver.at(path)) >= count)
    return receiver.at(path)


async def after_attempt(user, job_id, number=1):
    """The job's first delivery, once that attempt has ended."""

    async def look():
        for delivery in (await user.job(job_id))["webhook"]["deliveries"][:1]:
            is_over = delivery["next_attempt_at"] or delivery["state"] != "pending"
            return delivery["attempts"] >= number and is_over and delivery
        return None

    return await until(look)


async def settled(user, job_id):
    async def look():
        webhook = (await user.job(job_id))["webhook"]
        return webhook["state"] in ("delivered", "failed") and webhook

    return await until(look)
