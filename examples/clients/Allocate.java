import dev.berth.client.ApiClient;
import dev.berth.client.ApiException;
import dev.berth.client.api.AllocationsApi;
import dev.berth.client.model.AllocationClaim;
import dev.berth.client.model.JobRequest;
import dev.berth.client.model.NodeShare;
import dev.berth.client.model.Problem;
import dev.berth.client.model.ResourceRequest;
import java.io.IOException;
import java.util.UUID;

/** Allocates two GPUs, reads why 512 on one node are refused, and releases the two. */
public final class Allocate {
    public static void main(String[] args) throws ApiException, IOException {
        ApiClient client = new ApiClient();
        client.updateBaseUri(System.getenv("BERTH_URL"));
        String token = System.getenv("BERTH_TOKEN");
        if (token != null) {
            client.setRequestInterceptor(request -> request.header("Authorization", "Bearer " + token));
        }
        AllocationsApi allocations = new AllocationsApi(client);
        String id = "java-" + UUID.randomUUID();

        NodeShare share = allocations.allocate(id, gpus(2)).getNodes().get(0);
        System.out.println("allocated " + share.getNode() + " " + share.getEnv().get("CUDA_VISIBLE_DEVICES"));
        try {
            allocations.allocate(id + "-huge", gpus(512));
        } catch (ApiException refused) {
            Problem problem = client.getObjectMapper().readValue(refused.getResponseBody(), Problem.class);
            System.out.println("refused " + problem.getReason() + (problem.getRetryable() ? " for now" : " for good"));
        } finally {
            allocations.release(id);
            System.out.println("released");
        }
    }

    private static AllocationClaim gpus(long count) {
        ResourceRequest wanted = new ResourceRequest().name("gpu").perNode(count);
        return new AllocationClaim().request(new JobRequest().addResourcesItem(wanted));
    }
}
