// Allocates two GPUs, reads why 512 on one node are refused, and releases the two.
import { type AllocationClaim, AllocationsApi, Configuration, ProblemFromJSON, ResponseError } from "berth-client";

declare const process: { env: Record<string, string | undefined> };

function gpus(count: number): AllocationClaim {
    return { request: { resources: [{ name: "gpu", perNode: count }] } };
}

async function main(): Promise<void> {
    const allocations = new AllocationsApi(
        new Configuration({ basePath: process.env.BERTH_URL, accessToken: process.env.BERTH_TOKEN }),
    );
    const id = `typescript-${crypto.randomUUID()}`;

    const [share] = (await allocations.allocate({ id, allocationClaim: gpus(2) })).nodes;
    console.log(`allocated ${share.node} ${share.env.CUDA_VISIBLE_DEVICES}`);
    try {
        await allocations.allocate({ id: `${id}-huge`, allocationClaim: gpus(512) });
    } catch (refused) {
        if (!(refused instanceof ResponseError)) {
            throw refused;
        }
        const problem = ProblemFromJSON(await refused.response.json());
        console.log(`refused ${problem.reason} ${problem.retryable ? "for now" : "for good"}`);
    } finally {
        await allocations.release({ id });
        console.log("released");
    }
}

void main();
