// Written by grafold. SV-COMP's Verifier, which answers from the system property "choices", as in -Dchoices=1,0,7.
package org.sosy_lab.sv_benchmarks;

import java.util.StringTokenizer;

public final class Verifier {
    private static final StringTokenizer CHOICES = new StringTokenizer(System.getProperty("choices", ""), ", ");

    private Verifier() {}

    /** Ends the run with no error, and without running any finally block. */
    public static void assume(boolean condition) {
        if (!condition) {
            Runtime.getRuntime().halt(0);
        }
    }

    public static long nondetLong() {
        assume(CHOICES.hasMoreTokens());
        return Long.parseLong(CHOICES.nextToken());
    }

    public static boolean nondetBoolean() {
        return nondetLong() != 0;
    }

    public static byte nondetByte() {
        return (byte) nondetLong();
    }

    public static char nondetChar() {
        return (char) nondetLong();
    }

    public static short nondetShort() {
        return (short) nondetLong();
    }

    public static int nondetInt() {
        return (int) nondetLong();
    }

    public static float nondetFloat() {
        return nondetLong();
    }

    public static double nondetDouble() {
        return nondetLong();
    }

    public static String nondetString() {
        return "";
    }
}
