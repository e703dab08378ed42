// Grows two branches of commits on a shared trunk, then checks that they first meet at the fork.
import org.sosy_lab.sv_benchmarks.Verifier;

public class SharedHistory {
    static class Commit {
        final Commit parent;
        boolean reached;

        Commit(Commit parent) {
            this.parent = parent;
        }
    }

    static Commit mergeBase(Commit ours, Commit theirs) {
        for (Commit c = ours; c != null; c = c.parent) {
            c.reached = true;
        }
        while (!theirs.reached) {
            theirs = theirs.parent;
        }
        return theirs;
    }

    public static void main(String[] args) {
        Commit initial = new Commit(null);
        Commit fork = initial;
        while (Verifier.nondetBoolean()) {
            fork = new Commit(fork);
        }
        Commit ours = fork;
        Commit theirs = fork;
        while (Verifier.nondetBoolean()) {
            if (Verifier.nondetBoolean()) ours = new Commit(ours);
            else theirs = new Commit(theirs);
        }
        assert mergeBase(ours, theirs) == fork;
        assert initial.reached;
    }
}
