package dev.berth.api.http;

import dev.berth.cluster.InvalidInput;
import dev.berth.cluster.Require;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.regex.Pattern;

/** The header that tells which revision answered, and the parameter that asks for one. */
public final class Revisions {
    public static final String HEADER = "Berth-Revision";
    public static final String PARAMETER = "minRevision";

    private static final Pattern NUMBER = Pattern.compile("[0-9]{1,18}");

    private Revisions() {}

    public static void stamp(HttpServletResponse response, long revision) {
        response.setHeader(HEADER, Long.toString(revision));
    }

    /** 0 if any revision will do. */
    public static long wantedBy(HttpServletRequest request) {
        String wanted = request.getQueryString() == null ? null : request.getParameter(PARAMETER);
        if (wanted == null || wanted.isEmpty()) {
            return 0;
        }
        if (!NUMBER.matcher(wanted).matches()) {
            throw new InvalidInput(
                    PARAMETER + " " + Require.quote(wanted) + " must be a " + HEADER + " header's number.");
        }
        return Long.parseLong(wanted);
    }
}
