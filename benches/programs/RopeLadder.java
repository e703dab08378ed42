// Builds a ladder of two rails joined by rungs, cuts out some steps, then checks that every square closes.
import org.sosy_lab.sv_benchmarks.Verifier;

public class RopeLadder {
    static class Knot {
        Knot up;
        Knot across;
    }

    static Knot newStep() {
        Knot left = new Knot();
        left.across = new Knot();
        left.across.across = left;
        return left;
    }

    static void insertAbove(Knot knot) {
        Knot step = newStep();
        step.up = knot.up;
        step.across.up = knot.across.up;
        knot.up = step;
        knot.across.up = step.across;
    }

    static void cutAbove(Knot knot) {
        knot.up = knot.up.up;
        knot.across.up = knot.across.up.up;
    }

    public static void main(String[] args) {
        Knot bottom = newStep();
        while (Verifier.nondetBoolean()) {
            Knot knot = bottom;
            while (knot.up != null && Verifier.nondetBoolean()) {
                knot = knot.up;
            }
            if (knot.up == null || Verifier.nondetBoolean()) insertAbove(knot);
            else cutAbove(knot);
        }
        Knot knot = bottom;
        while (knot.up != null) {
            assert knot.up.across == knot.across.up;
            knot = knot.up;
        }
        assert knot.across.up == null && knot.across.across == knot;
    }
}
