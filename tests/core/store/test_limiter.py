import asyncio

import pytest
from sqlalchemy import update

from autoagents_studio.core.store import sql_tables
from autoagents_studio.core.store.coordination import RequestLimiter

pytestmark = pytest.mark.usefixtures("either_database")


@pytest.mark.parametrize("limit", [1, 3])
def test_a_small_job_goes_ahead_of_a_big_ones_backlog_and_the_limit_holds(store, limit):
    order, inside, sent = [], [], asyncio.Queue()

    async def request(turns, name):
        async with turns.slot():
            order.append(name)
            inside.append(name)
            assert len(inside) <= limit
            sent.put_nowait(answered := asyncio.Event())
            await answered.wait()
            inside.remove(name)

    async def answer_one_at_a_time():
        in_flight = [await sent.get() for _ in range(limit)]
        for _ in range(11 - limit):
            in_flight.pop(0).set()
            in_flight.append(await sent.get())
        for answered in in_flight:
            answered.set()

    async def both():
        big, small = (RequestLimiter(store.database, "here", limit, party) for party in ("big", "small"))
        await asyncio.gather(*(request(big, "big") for _ in range(10)), request(small, "small"), answer_one_at_a_time())

    asyncio.run(both())
    assert len(order) == 11
    assert order.index("small") <= limit + 1


def test_a_slot_is_free_at_another_endpoint_and_again_when_its_lease_runs_out(store):
    async def wait_for(place):
        async with RequestLimiter(store.database, place, 1, "second").slot():
            return place

    async def hold():
        async with RequestLimiter(store.database, "here", 1, "first").slot():
            assert await wait_for("there") == "there"
            waiting = asyncio.create_task(wait_for("here"))
            assert not (await asyncio.wait([waiting], timeout=0.2))[0]
            store.database.write(
                update(sql_tables.request_slots).where(sql_tables.request_slots.c.held).values(until=0)
            )
            assert await waiting == "here"

    asyncio.run(asyncio.wait_for(hold(), 30))
