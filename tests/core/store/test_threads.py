from concurrent.futures import ThreadPoolExecutor

from autoagents_studio.core.store import Store


def test_threads_create_databases_of_their_own_at_once(tmp_path):
    def jobs_in_new_home(name):
        store = Store(tmp_path / name)
        try:
            return list(store.jobs.where(parent_id="none"))
        finally:
            store.close()

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(jobs_in_new_home, "abc")) == [[], [], []]
