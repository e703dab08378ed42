// Quicksorts a singly linked list by relinking, then checks that every node served as a pivot exactly once.
import org.sosy_lab.sv_benchmarks.Verifier;

public class QuickSortList {
    static class Node {
        final int key;
        boolean placed;
        Node next;

        Node(int key, Node next) {
            this.key = key;
            this.next = next;
        }
    }

    /** Returns the sorted list followed by rest. */
    static Node sort(Node list, Node rest) {
        if (list == null) return rest;
        Node pivot = list;
        Node small = null;
        Node large = null;
        Node n = pivot.next;
        while (n != null) {
            Node following = n.next;
            if (n.key < pivot.key) {
                n.next = small;
                small = n;
            } else {
                n.next = large;
                large = n;
            }
            n = following;
        }
        assert !pivot.placed;
        pivot.placed = true;
        pivot.next = sort(large, rest);
        return sort(small, pivot);
    }

    public static void main(String[] args) {
        Node list = null;
        while (Verifier.nondetBoolean()) {
            list = new Node(Verifier.nondetInt(), list);
        }
        for (Node n = sort(list, null); n != null; n = n.next) {
            assert n.placed;
        }
    }
}
