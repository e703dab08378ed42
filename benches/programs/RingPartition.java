// Moves the heavy nodes of a circular doubly linked list into a second ring, then checks both rings.
import org.sosy_lab.sv_benchmarks.Verifier;

public class RingPartition {
    static class Node {
        final boolean heavy;
        Node prev = this;
        Node next = this;

        Node(boolean heavy) {
            this.heavy = heavy;
        }

        void moveBefore(Node other) {
            prev.next = next;
            next.prev = prev;
            prev = other.prev;
            next = other;
            prev.next = this;
            other.prev = this;
        }
    }

    static void check(Node start) {
        Node n = start;
        do {
            assert n.heavy == start.heavy;
            assert n.prev.next == n;
            n = n.prev;
        } while (n != start);
    }

    public static void main(String[] args) {
        Node light = new Node(false);
        while (Verifier.nondetBoolean()) {
            new Node(Verifier.nondetBoolean()).moveBefore(light);
        }
        Node heavy = new Node(true);
        Node n = light.next;
        while (n != light) {
            Node following = n.next;
            if (n.heavy) n.moveBefore(heavy);
            n = following;
        }
        check(light);
        check(heavy);
    }
}
