"""Allocates two GPUs, reads why 512 on one node are refused, and releases the two."""

import os
import uuid

from berth_client import (
    AllocationClaim,
    AllocationsApi,
    ApiClient,
    ApiException,
    Configuration,
    JobRequest,
    Problem,
    ResourceRequest,
)


def gpus(count: int) -> AllocationClaim:
    wanted = ResourceRequest(name="gpu", perNode=count)
    return AllocationClaim(request=JobRequest(resources=[wanted]))


def main() -> None:
    url, token = os.environ["BERTH_URL"], os.environ.get("BERTH_TOKEN")
    allocations = AllocationsApi(ApiClient(Configuration(host=url, access_token=token)))
    job = f"python-{uuid.uuid4()}"

    share = allocations.allocate(job, gpus(2)).nodes[0]
    print("allocated", share.node, share.env["CUDA_VISIBLE_DEVICES"])
    try:
        allocations.allocate(f"{job}-huge", gpus(512))
    except ApiException as refused:
        problem = refused.data
        if not isinstance(problem, Problem):
            raise
        print("refused", problem.reason, "for now" if problem.retryable else "for good")
    finally:
        allocations.release(job)
        print("released")


if __name__ == "__main__":
    main()
