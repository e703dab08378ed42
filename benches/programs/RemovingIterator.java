// Purges expired nodes from a list through an iterator object, then checks with a second iterator that none is left.
import org.sosy_lab.sv_benchmarks.Verifier;

public class RemovingIterator {
    static class Node {
        boolean expired;
        Node next;
    }

    class Cursor {
        private Node before;
        private Node current;
        private Node upcoming = head;

        boolean hasNext() {
            return upcoming != null;
        }

        Node next() {
            if (current != null) before = current;
            current = upcoming;
            upcoming = current.next;
            return current;
        }

        void remove() {
            if (before == null) head = upcoming;
            else before.next = upcoming;
            current.next = null;
            current = null;
        }
    }

    private Node head;

    void push(boolean expired) {
        Node node = new Node();
        node.expired = expired;
        node.next = head;
        head = node;
    }

    Cursor cursor() {
        return new Cursor();
    }

    public static void main(String[] args) {
        RemovingIterator list = new RemovingIterator();
        while (Verifier.nondetBoolean()) {
            list.push(Verifier.nondetBoolean());
        }
        for (Cursor c = list.cursor(); c.hasNext();) {
            if (c.next().expired) c.remove();
        }
        for (Cursor c = list.cursor(); c.hasNext();) {
            assert !c.next().expired;
        }
    }
}
