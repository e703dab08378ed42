// Sorts a doubly linked list by moving each node back to its place, then checks the links and that no node is lost.
import org.sosy_lab.sv_benchmarks.Verifier;

public class InsertionSortRelink {
    static class Node {
        final int key = Verifier.nondetInt();
        Node prev;
        Node next;
    }

    static Node sort(Node head) {
        Node node = head.next;
        while (node != null) {
            Node following = node.next;
            Node place = node.prev;
            if (place.key > node.key) {
                place.next = following;
                if (following != null) following.prev = place;
                while (place.prev != null && place.prev.key > node.key) {
                    place = place.prev;
                }
                node.prev = place.prev;
                node.next = place;
                if (place.prev == null) head = node;
                else place.prev.next = node;
                place.prev = node;
            }
            node = following;
        }
        return head;
    }

    public static void main(String[] args) {
        Node oldest = new Node();
        Node head = oldest;
        while (Verifier.nondetBoolean()) {
            head.prev = new Node();
            head.prev.next = head;
            head = head.prev;
        }
        Node before = null;
        boolean found = false;
        for (Node n = sort(head); n != null; n = n.next) {
            assert n.prev == before;
            if (n == oldest) found = true;
            before = n;
        }
        assert found;
    }
}
