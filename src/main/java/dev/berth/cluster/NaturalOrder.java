package dev.berth.cluster;

import java.util.Comparator;

/** The order of names in which n9 comes before n10. Names that differ only in zero padding are still distinct. */
public final class NaturalOrder {
    public static final Comparator<String> NAMES = NaturalOrder::compare;

    private NaturalOrder() {}

    /** A text whose plain order is the natural order of the name: each number is led by its length. */
    static String sortKey(String name) {
        StringBuilder key = new StringBuilder(2 * name.length() + 4);
        for (int i = 0; i < name.length(); ) {
            if (!isDigit(name, i)) {
                key.append(name.charAt(i++));
                continue;
            }
            int start = afterZeros(name, i);
            i = afterDigits(name, start);
            key.append('0').append((char) (i - start)).append(name, start, i);
        }
        return key.append('\0').append(name).toString();
    }

    private static int compare(String a, String b) {
        int i = 0;
        int j = 0;
        while (i < a.length() && j < b.length()) {
            if (isDigit(a, i) && isDigit(b, j)) {
                i = afterZeros(a, i);
                j = afterZeros(b, j);
                int end = afterDigits(a, i);
                int longer = (end - i) - (afterDigits(b, j) - j);
                if (longer != 0) {
                    return longer;
                }
                for (; i < end; i++, j++) {
                    if (a.charAt(i) != b.charAt(j)) {
                        return a.charAt(i) - b.charAt(j);
                    }
                }
            } else if (a.charAt(i++) != b.charAt(j++)) {
                return a.charAt(i - 1) - b.charAt(j - 1);
            }
        }
        int rest = (a.length() - i) - (b.length() - j);
        return rest != 0 ? rest : a.compareTo(b);
    }

    private static int afterZeros(String name, int from) {
        int i = from;
        while (i < name.length() && name.charAt(i) == '0') {
            i++;
        }
        return i;
    }

    private static int afterDigits(String name, int from) {
        int i = from;
        while (i < name.length() && isDigit(name, i)) {
            i++;
        }
        return i;
    }

    private static boolean isDigit(String name, int at) {
        return name.charAt(at) >= '0' && name.charAt(at) <= '9';
    }
}
