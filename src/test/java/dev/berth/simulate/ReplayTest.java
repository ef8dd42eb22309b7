package dev.berth.simulate;

import static dev.berth.simulate.TraceFiles.JOBS;
import static dev.berth.simulate.TraceFiles.NODES;
import static dev.berth.simulate.TraceFiles.replay;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cluster.Policy;
import java.io.IOException;
import java.io.StringReader;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Document;
import org.xml.sax.InputSource;

class ReplayTest {
    private static final String TWO_NODES = NODES + "a,,,t4,4\nb,,,t4,4\n";

    @TempDir
    Path directory;

    @Test
    void aWholeNodeJobThatSpreadingShutsOutCountsAsAvoidable() throws IOException {
        Trace trace = trace("x,0,100,,1,1,,,\ny,10,100,,1,1,,,\nbig,20,70,,1,4,,,\n");

        assertThat(replay(trace, Policy.SPREAD, Ends.NONE).measures())
                .isEqualTo(new Measures(
                        "spread", 3, 1, 1, 1, null, null, new BigDecimal("48.72"), new BigDecimal("4.50"), null));
        assertThat(replay(trace, Policy.PACK, Ends.NONE).measures())
                .isEqualTo(new Measures(
                        "pack", 3, 0, 0, 0, null, null, new BigDecimal("100.00"), new BigDecimal("2.50"), null));
    }

    @Test
    void oneMoveLetsInTheJobThatWasShutOut() throws IOException {
        Trace trace = trace("x,0,30,,1,1,,,\ny,10,30,,1,1,,,\nbig,20,30,,1,4,,,\nall,30,40,,2,4,,,\n");

        assertThat(TraceFiles.defragmented(trace, Policy.SPREAD))
                .extracting(Measures::refused, Measures::moves)
                .containsExactly(0, 1);
    }

    @Test
    void aJobThatEndsAsAnotherArrivesHasLeftByThen() throws IOException {
        Trace trace = trace("second,10,20,,2,4,,,\nfirst,0,10,,2,4,,,\n");

        assertThat(replay(trace, Policy.PACK, Ends.NONE).measures().refused()).isZero();
    }

    @Test
    void whereNoJobEndsTheIdleDevicesAreTakenAsDemandPassesTheFleetsSize() throws IOException {
        Trace trace = trace("a,0,,,1,4,,,\nb,1,,,1,4,h100,,\nc,2,,,1,2,,,\nd,3,,,1,1,,,\n");

        assertThat(replay(trace, Policy.PACK, Ends.NONE).measures())
                .isEqualTo(new Measures("pack", 4, 1, 1, null, 4L, 1L, null, null, null));
    }

    @Test
    void thePlotHasALineForEachPolicyInBothCharts() throws Exception {
        Trace trace = trace("x,0,100,,1,1,,,\ny,10,100,,1,1,,,\n");

        String svg = Plot.svg(
                trace, List.of(replay(trace, Policy.PACK, Ends.NONE), replay(trace, Policy.SPREAD, Ends.NONE)));

        Document drawn =
                DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(new InputSource(new StringReader(svg)));
        assertThat(drawn.getElementsByTagName("polyline").getLength()).isEqualTo(4);
        assertThat(drawn.getDocumentElement().getTextContent()).contains("2 jobs on 2 nodes", "pack", "spread");
    }

    private Trace trace(String jobs) throws IOException {
        return new TraceFiles(directory).csv(TWO_NODES, JOBS + jobs);
    }
}
