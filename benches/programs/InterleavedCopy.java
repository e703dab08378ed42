// Copies a list by weaving each copy in behind its original, unweaves the two, and walks them in step.
import org.sosy_lab.sv_benchmarks.Verifier;

public class InterleavedCopy {
    static class Node {
        final boolean copy;
        Node next;

        Node(boolean copy, Node next) {
            this.copy = copy;
            this.next = next;
        }
    }

    static Node duplicate(Node head) {
        for (Node n = head; n != null; n = n.next.next) {
            n.next = new Node(true, n.next);
        }
        Node result = head.next;
        for (Node n = head; n != null; n = n.next) {
            Node twin = n.next;
            n.next = twin.next;
            twin.next = (n.next == null) ? null : n.next.next;
        }
        return result;
    }

    public static void main(String[] args) {
        Node original = new Node(false, null);
        while (Verifier.nondetBoolean()) {
            original = new Node(false, original);
        }
        Node copy = duplicate(original);
        while (original != null && copy != null) {
            assert !original.copy && copy.copy;
            original = original.next;
            copy = copy.next;
        }
    }
}
