package dev.berth.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.berth.Vectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class TpuLayoutTest {
    @Test
    void everyLayoutIsSizedOrRefusedAsSlurmDoes() {
        for (JsonNode line : Vectors.read("tpu-layouts")) {
            String text = line.get("layout").asString();
            JsonNode expect = line.get("expect");
            if (expect.has("reason")) {
                Refusal refusal = catchThrowableOfType(InvalidInput.class, () -> parse(text))
                        .refusal();
                assertThat(refusal.reason())
                        .as(text)
                        .isEqualTo(expect.get("reason").asString());
            } else {
                assertThat(parse(text))
                        .as(text)
                        .returns(expect.get("nodes").asInt(), TpuLayout::nodes)
                        .returns(expect.get("chipsPerNode").asInt(), TpuLayout::chipsPerNode)
                        .returns(expect.path("nodesPerSegment").asInt(0), TpuLayout::nodesPerSegment);
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    tpu7x=8x4x4    | tpu7x=4x4x8
                    tpu7x=4x4x6    | tpu7x=4x4x4, tpu7x=4x4x8
                    tpu7x=2x2x3    | tpu7x=2x2x2, tpu7x=2x2x4
                    tpu7x=4x4      | tpu7x=2x2x4
                    v5e=1x1        | v5e=2x2
                    v5e=2x8        | v5e=4x4
                    v4=32x32x32    | v4=16x16x16
                    """)
    void aRefusedShapeNamesTheNearestValidOnes(String text, String nearest) {
        assertThatThrownBy(() -> parse(text)).hasMessageEndingWith("Nearest valid: " + nearest + ".");
    }

    @Test
    void aFamilyMayBeWrittenInAnyCase() {
        assertThat(parse("TPU7X=2x2x4")).isEqualTo(parse("tpu7x=2x2x4"));
    }

    private static TpuLayout parse(String text) {
        return TpuLayout.parse(text, Cluster.EMPTY::tpuType);
    }
}
