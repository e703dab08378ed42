package org.sosy_lab.sv_benchmarks;

import java.util.List;

/** Answers from a list, and stops the run where that ends. */
public final class Verifier {
    /** No generated program catches this. */
    public static final class Stop extends Error {
        private static final long serialVersionUID = 1;

        Stop() {
            super(null, null, false, false);
        }
    }

    public static List<Integer> choices;
    public static int taken;
    public static boolean isStopped;
    /** The values for the first choice that the list lacks. */
    public static List<Integer> wanted;

    private Verifier() {}

    public static void assume(boolean condition) {
        isStopped |= !condition;
        if (isStopped) {
            throw new Stop();
        }
    }

    private static int choose(List<Integer> values) {
        if (taken == choices.size() && !isStopped) {
            wanted = values;
        }
        assume(taken < choices.size());
        return choices.get(taken++);
    }

    public static boolean nondetBoolean() {
        return choose(List.of(0, 1)) != 0;
    }

    public static int nondetInt() {
        return choose(List.of(0, 1, 3, -1, Integer.MAX_VALUE));
    }
}
