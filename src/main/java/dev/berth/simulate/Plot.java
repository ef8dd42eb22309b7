package dev.berth.simulate;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** Draws replays of one trace as an SVG of two charts. Lines differ in dashes as well as in colour. */
public final class Plot {
    private static final int WIDTH = 880;
    private static final int LEFT = 70;
    private static final int RIGHT = WIDTH - 30;
    private static final int FIRST_TOP = 100;
    private static final int CHART_HEIGHT = 220;
    private static final int CHART_PITCH = 305;
    private static final int LEGEND_PITCH = 150;
    private static final int HOUR = 3_600;
    private static final int DAY = 24 * HOUR;
    private static final List<String> STROKES = List.of(
            "stroke='#0072b2' stroke-width='2.5'",
            "stroke='#d55e00' stroke-width='1.5' stroke-dasharray='7 3'",
            "stroke='#009e73' stroke-width='1.5' stroke-dasharray='2 2'",
            "stroke='#cc79a7' stroke-width='1.5' stroke-dasharray='9 3 2 3'",
            "stroke='#333333' stroke-width='1'");

    /** From 0 to a round number, in steps of 1, 2 or 5 times a power of ten. */
    private record Axis(String title, ToDoubleFunction<Replay.Sample> value, double step, int steps) {
        static Axis of(String title, List<Replay> replays, ToDoubleFunction<Replay.Sample> value) {
            double max = replays.stream()
                    .flatMap(replay -> replay.samples().stream())
                    .mapToDouble(value)
                    .reduce(1, Math::max);
            double power = Math.pow(10, Math.floor(Math.log10(max / 8)));
            double least = max / 8 / power;
            double step = power * (least <= 2 ? 2 : least <= 5 ? 5 : 10);
            return new Axis(title, value, step, (int) Math.ceil(max / step));
        }

        double fraction(Replay.Sample sample) {
            return value.applyAsDouble(sample) / (step * steps);
        }

        String label(int tick) {
            return new BigDecimal(tick * step, MathContext.DECIMAL32)
                    .stripTrailingZeros()
                    .toPlainString();
        }
    }

    private final StringBuilder svg = new StringBuilder();
    private final List<Replay> replays;

    private Plot(List<Replay> replays) {
        this.replays = replays;
    }

    public static String svg(Trace trace, List<Replay> replays) {
        return new Plot(replays).draw(trace);
    }

    private String draw(Trace trace) {
        int height = FIRST_TOP + 2 * CHART_PITCH - 25;
        String title = trace.jobCount() + " jobs on " + trace.nodeCount() + " nodes with " + trace.deviceCount()
                + " devices; lower is better";
        add(
                "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %1$d %2$d' role='img'"
                        + " font-family='sans-serif' font-size='13'>",
                WIDTH, height);
        add("<title>%s</title><rect width='100%%' height='100%%' fill='white'/>", title);
        add("<text x='%d' y='28' font-size='16' font-weight='bold'>%s</text>", LEFT, title);
        for (int line = 0; line < replays.size(); line++) {
            int x = LEFT + line * LEGEND_PITCH;
            add("<path d='M%d 52h36' %s/>", x, stroke(line));
            add("<text x='%d' y='56'>%s</text>", x + 42, replays.get(line).name());
        }
        Axis across = across(trace);
        chart(
                FIRST_TOP,
                across,
                Axis.of("Stranded: free devices on partly used nodes", replays, Replay.Sample::stranded));
        chart(
                FIRST_TOP + CHART_PITCH,
                across,
                Axis.of("Devices that refused jobs had asked for, so far", replays, Replay.Sample::refusedDevices));
        return svg.append("</svg>\n").toString();
    }

    private Axis across(Trace trace) {
        if (trace.onlyFills()) {
            return Axis.of("devices asked for, in percent of the fleet", replays, Replay.Sample::demandPercent);
        }
        boolean days = replays.get(0).samples().stream().anyMatch(sample -> sample.seconds() > 4 * DAY);
        double unit = days ? DAY : HOUR;
        return Axis.of((days ? "days" : "hours") + " since the first job", replays, sample -> sample.seconds() / unit);
    }

    private void chart(int top, Axis across, Axis up) {
        int bottom = top + CHART_HEIGHT;
        add("<text x='%d' y='%d' font-weight='bold'>%s</text>", LEFT, top - 12, up.title);
        for (int tick = 0; tick <= up.steps; tick++) {
            int y = bottom - CHART_HEIGHT * tick / up.steps;
            add("<path d='M%d %dH%d' stroke='#dddddd'/>", LEFT, y, RIGHT);
            add("<text x='%d' y='%d' text-anchor='end'>%s</text>", LEFT - 8, y + 4, up.label(tick));
        }
        for (int tick = 0; tick <= across.steps; tick++) {
            int x = LEFT + (RIGHT - LEFT) * tick / across.steps;
            add("<text x='%d' y='%d' text-anchor='middle'>%s</text>", x, bottom + 18, across.label(tick));
        }
        add("<text x='%d' y='%d' text-anchor='middle'>%s</text>", (LEFT + RIGHT) / 2, bottom + 38, across.title);
        for (int line = 0; line < replays.size(); line++) {
            String points = replays.get(line).samples().stream()
                    .map(sample -> Math.round(LEFT + (RIGHT - LEFT) * across.fraction(sample)) + ","
                            + Math.round(bottom - CHART_HEIGHT * up.fraction(sample)))
                    .collect(Collectors.joining(" "));
            add("<polyline fill='none' stroke-linejoin='round' %s points='%s'/>", stroke(line), points);
        }
    }

    private static String stroke(int line) {
        return STROKES.get(line % STROKES.size());
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
    private void add(String element, Object... values) {
        svg.append(String.format(Locale.ROOT, element, values)).append('\n');
    }
}
