"""How many pairs and uploads there may be, and for how long."""

from collections import Counter
from functools import partial

import trio

from tests.in_process import at_once, until
from tests.servers import INVOICE, ORDER, refusal

CONFLICT = (409, "conflict")
OVER_QUOTA = (429, "compare_quota_exceeded")
HOUR = 3600


async def state_of(client, pair_id):
    return (await client.get(f"/api/pairs/{pair_id}")).json()["state"]


async def until_state(client, pair_id, state):
    async def look():
        return await state_of(client, pair_id) == state

    await until(look)


async def until_success(request):
    async def attempt():
        return (response := await request()).is_success and response

    return await until(attempt)


async def half_an_upload(client, pair_id):
    """Begins to send the invoice, and never sends the rest."""

    async def beginning():
        yield INVOICE[:100]
        await trio.sleep_forever()

    path, headers = f"/api/pairs/{pair_id}/invoice", {"Content-Length": str(len(INVOICE))}
    upload = client.server.begin(lambda: client.put(path, content=beginning(), headers=headers))
    await until_state(client, pair_id, "receiving")
    return upload


async def test_racing_reservations_get_exactly_the_quota(serve_here):
    server = await serve_here("compare")
    ada = await server.user()
    mine = await at_once([ada.reserve] * 20)
    assert Counter(response.status_code for response in mine) == {201: 2, 429: 18}
    for response in mine:
        if response.is_success:
            assert (await ada.delete(f"/api/pairs/{response.json()['id']}")).status_code == 204
        else:
            assert (refusal(response), response.headers["Retry-After"]) == (OVER_QUOTA, "3")
    others = [await server.user(str(number)) for number in range(10)]
    everyones = await at_once([other.reserve for other in others] * 2)
    assert Counter(response.status_code for response in everyones) == {201: 16, 429: 4}


async def test_a_stalled_or_dropped_upload_leaves_a_second_generation(serve_here, clock):
    ada = await (await serve_here("compare", upload_stall_seconds=60)).user()
    stalled, dropped = [await ada.reserved_pair() for _ in range(2)]
    upload = await half_an_upload(ada, stalled)
    await clock.jump(30)
    assert await state_of(ada, stalled) == "receiving"
    await clock.jump(30)
    assert (await upload.result()).status_code == 408
    await until_state(ada, stalled, "reserved")
    (await half_an_upload(ada, dropped)).hang_up()
    for pair_id in (stalled, dropped):
        await until_state(ada, pair_id, "reserved")
        assert refusal(await ada.submit(pair_id)) == CONFLICT
        await until_success(partial(ada.upload, pair_id, "order", ORDER))
        assert (await ada.upload(pair_id, "invoice", INVOICE)).json()["generation"] == 2
        assert (await ada.submit(pair_id)).json()["verdict"] == "match"


async def test_uploads_are_limited_and_deleting_a_pair_ends_its_upload(serve_here):
    server = await serve_here("compare")
    ada, bob, cat = [await server.user(name) for name in ("ada", "bob", "cat")]
    first, second, bobs, cats = [await user.reserved_pair() for user in (ada, ada, bob, cat)]
    adas_upload = await half_an_upload(ada, first)
    assert refusal(await ada.upload(first, "invoice", INVOICE)) == CONFLICT
    assert (await ada.upload(second, "order", ORDER)).json()["limit"] == "uploads_per_owner"
    bobs_upload = await half_an_upload(bob, bobs)
    assert (await cat.upload(cats, "order", ORDER)).json()["limit"] == "uploads_per_host"
    assert refusal(await cat.compare()) == OVER_QUOTA

    bobs_upload.hang_up()
    (await ada.delete(f"/api/pairs/{first}")).raise_for_status()
    assert (await adas_upload.result()).status_code == 409
    await until(lambda: server.vault_files() == set())
    assert refusal(await ada.get(f"/api/pairs/{first}")) == (404, "not_found")


async def test_a_pair_stays_charged_until_its_files_are_really_gone(serve_here, clock):
    server = await serve_here("compare", pending_pairs_per_owner=1)
    ada = await server.user()
    pair_id = await ada.sealed_pair()
    stuck = server.data / "vault" / server.vault_files().pop()
    stuck.unlink()
    stuck.mkdir()  # Not even root can unlink this.
    await ada.delete(f"/api/pairs/{pair_id}")
    assert refusal(await ada.reserve()) == OVER_QUOTA
    await clock.jump(60)
    assert refusal(await ada.reserve()) == OVER_QUOTA
    stuck.rmdir()
    await clock.jump(60)
    assert (await until_success(ada.reserve)).status_code == 201


async def test_lapsed_pairs_never_run_and_are_cleaned(serve_here, clock):
    server = await serve_here("compare")
    ada, bob = await server.user(), await server.user("bob")
    expired, not_yet_swept = await ada.sealed_pair(), await ada.sealed_pair()
    server.sql("UPDATE pairs SET expires_at = 1e9 WHERE id = ?", not_yet_swept)
    assert refusal(await ada.submit(not_yet_swept)) == CONFLICT
    await clock.jump(HOUR - 60)
    assert await state_of(ada, expired) == "sealed"
    revoked = await bob.sealed_pair()
    await clock.jump(60)
    assert refusal(await ada.submit(expired)) == CONFLICT

    bob.headers["Authorization"] = f"Bearer {await server.new_token('bob')}"
    assert refusal(await bob.submit(revoked)) == (422, "authority_changed")
    (await bob.delete(f"/api/tokens/{bob.token}")).raise_for_status()
    await clock.jump(60)
    await until(lambda: server.vault_files() == set())
    assert await state_of(bob, revoked) == "revoked"
