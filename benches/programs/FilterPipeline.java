// Builds a chain of stages of several classes, prunes the disabled ones, and checks that a message reaches the sink.
import org.sosy_lab.sv_benchmarks.Verifier;

public class FilterPipeline {
    interface Stage {
        Stage prune();

        Sink deliver();
    }

    static class Sink implements Stage {
        @Override public Stage prune() { return this; }

        @Override public Sink deliver() { return this; }
    }

    static class Relay implements Stage {
        Stage downstream;

        Relay(Stage downstream) { this.downstream = downstream; }

        @Override public Stage prune() {
            downstream = downstream.prune();
            return this;
        }

        @Override public Sink deliver() { return downstream.deliver(); }
    }

    static class Gate extends Relay {
        private final boolean enabled;

        Gate(Stage downstream, boolean enabled) {
            super(downstream);
            this.enabled = enabled;
        }

        @Override public Stage prune() { return enabled ? super.prune() : downstream.prune(); }

        @Override public Sink deliver() {
            assert enabled;
            return super.deliver();
        }
    }

    public static void main(String[] args) {
        Sink sink = new Sink();
        Stage first = sink;
        while (Verifier.nondetBoolean()) {
            first = Verifier.nondetBoolean() ? new Relay(first) : new Gate(first, Verifier.nondetBoolean());
        }
        assert first.prune().deliver() == sink;
    }
}
