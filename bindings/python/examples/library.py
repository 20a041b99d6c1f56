"""Retargets a folder of takes with Dask. Usage: library.py TAKES BODY RESULTS [SCHEDULER]"""

import sys
from pathlib import Path

from dask.distributed import Client, as_completed

import sinew


def solve(name: str, data: bytes, body: sinew.Rig) -> sinew.Result:
    """Runs on a worker, which needs the wheel and none of the files."""
    return sinew.retarget(sinew.load_take(name, data=data), body)


def main(takes: str, body_path: str, results: str, scheduler: str = "") -> None:
    """With no scheduler's address, it starts a cluster on this machine."""
    Path(results).mkdir(exist_ok=True)
    with Client(scheduler or None) as client:
        body = client.scatter(sinew.load_rig(body_path), broadcast=True)
        jobs = {client.submit(solve, path.name, path.read_bytes(), body): path for path in Path(takes).glob("*.bvh")}
        for job in as_completed(jobs):
            path = jobs.pop(job)
            try:
                job.result().save(Path(results, path.stem + ".glb"))
                print(path.name, job.result())
            except sinew.SinewError as error:
                print(error)


if __name__ == "__main__":
    main(*sys.argv[1:])
