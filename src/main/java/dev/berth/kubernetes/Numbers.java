package dev.berth.kubernetes;

import dev.berth.cluster.InvalidInput;
import dev.berth.cluster.Require;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Numbers as labels and annotations hold them. */
final class Numbers {
    private Numbers() {}

    static int parse(String key, String text) {
        try {
            return Integer.parseInt(text.strip());
        } catch (NumberFormatException fault) {
            throw new InvalidInput(key + " holds " + Require.quote(text) + " where a whole number belongs.");
        }
    }

    static List<Integer> parseList(String key, @Nullable String text) {
        return text == null || text.isBlank()
                ? List.of()
                : Arrays.stream(text.split(",", -1))
                        .map(part -> parse(key, part))
                        .toList();
    }

    static String join(List<Integer> numbers) {
        return numbers.stream().map(String::valueOf).collect(Collectors.joining(","));
    }
}
