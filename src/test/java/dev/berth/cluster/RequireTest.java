package dev.berth.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class RequireTest {
    @Test
    void aResourceNameOrTypeWithASpaceAtEitherEndIsRefusedWhereverItIsGiven() {
        List<ThrowingCallable> padded = List.of(
                () -> DeviceGroup.of(" gpu", null, 1, Chunking.NONE),
                () -> DeviceGroup.of("gpu", "h100 ", 1, Chunking.NONE),
                () -> ResourceRequest.perNode("gpu ", 1),
                () -> ResourceRequest.perNode("gpu", 1, " h100"),
                () -> new Pin.Resource(" gpu ", List.of(0), 0),
                () -> new DeviceScan.Found("h100 ", "0000:01:00.0", null, List.of(), null));

        assertThat(padded)
                .allSatisfy(value -> assertThatThrownBy(value)
                        .isInstanceOf(InvalidInput.class)
                        .hasMessageContaining("start or end with a space"));
    }

    @Test
    void aTypeMayHoldSpaces() {
        assertThat(ResourceRequest.perNode("gpu", 1, "Tesla T4").types()).containsExactly("tesla t4");
    }
}
