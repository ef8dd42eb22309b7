package dev.berth.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.berth.Vectors;
import java.util.Comparator;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class HostListTest {
    @Test
    void everyRecordedExpressionGivesSlurmsNamesInSlurmsOrder() {
        for (JsonNode vector : Vectors.read("hostlists")) {
            String expression = vector.get("expression").asString();
            JsonNode names = vector.get("expect").get("names");
            if (names == null) {
                assertThatThrownBy(() -> HostList.expand(expression))
                        .as(expression)
                        .isInstanceOf(InvalidInput.class);
            } else {
                assertThat(HostList.expand(expression))
                        .isEqualTo(names.valueStream().map(JsonNode::asString).toList());
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"n[1-1000][1-1000][1-1000]", "n[1-60000,1-60000,1-60000,1-60000]", "a[1-65536]b[1-65536]"})
    void anEnormousListIsOverTheLimit(String expression) {
        assertThatThrownBy(() -> HostList.expand(expression)).hasMessageContaining("limit of 200000");
    }

    @Test
    void theLimitCountsOverAllExpressionsTogether() {
        assertThatThrownBy(() -> HostList.expand(List.of("a[1-60000]", "b[1-60000]", "c[1-60000]", "d[1-60000]")))
                .hasMessageContaining("d[1-60000]");
    }

    @Test
    void anOverlongNameIsRefusedBeforeItIsMultiplied() {
        assertThatThrownBy(() -> HostList.expand("x".repeat(1_000_000) + "[1-65536]"))
                .hasMessageContaining("longer than 253");
    }

    @Test
    void neighboursFoldIntoRangesThatKeepTheirPadding() {
        assertThat(HostList.compress(List.of("n08", "n09", "n10", "n12", "login", "m1")))
                .isEqualTo("n[08-10,12],login,m1");
    }

    @Property(seed = "1", tries = 300)
    void aCompressedListExpandsToTheSameNames(@ForAll("names") List<String> names) {
        assertThat(HostList.expand(HostList.compress(names))).isEqualTo(names);
    }

    @Property(seed = "2", tries = 300)
    void sortKeysGiveTheNaturalOrder(@ForAll("names") List<String> names) {
        assertThat(names.stream().sorted(Comparator.comparing(NaturalOrder::sortKey)))
                .containsExactlyElementsOf(
                        names.stream().sorted(NaturalOrder.NAMES).toList());
    }

    @Test
    void numbersInNamesSortByValue() {
        assertThat(List.of("n", "n1", "n01a", "n9", "n010", "n10", "n10-2", "n10-11", "na"))
                .isSortedAccordingTo(NaturalOrder.NAMES);
    }

    @Provide
    Arbitrary<List<String>> names() {
        return Arbitraries.strings()
                .withChars("n-:00129")
                .ofMinLength(1)
                .ofMaxLength(4)
                .list()
                .ofMaxSize(40);
    }
}
